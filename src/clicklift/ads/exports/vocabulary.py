"""What the platforms call each column. Each list is in order of preference.

`headings.py` takes off currencies, API prefixes and words such as `Total`, so none is listed here
unless it changes the order.
"""

import re

from clicklift.parse.headers import fold


def names(text: str) -> tuple[str, ...]:
    return tuple(fold(name) for name in text.split(","))


# In Meta's API, `clicks` is what its exports call `Clicks (all)`.
CLICKS = names(
    """inline link clicks, clicks, click, klicks, clics, cliques, clic, klikken, kliks, klick,
    клики, кліки, クリック数, クリック, 点击量, 点击次数,
    点击数, 点击, 點擊次數, 點擊數, 點擊, 點閱,
    클릭수, 클릭, kliknięcia, tıklamalar, tıklama, klik, lượt nhấp, số lượt nhấp,
    link clicks, link click, link-klicks, clics en el enlace, cliques no link, cliques na ligação,
    clics sur un lien, clics sur le lien, clic sul link, klikken op links, клики по ссылке,
    リンクのクリック, リンククリック, リンクのクリック数, 链接点击量, 連結點擊次數, 링크 클릭,
    kliknięcia linku, bağlantı tıklamaları, klik tautan, lượt click vào liên kết,
    clicks (destination), clics (destino), cliques (destino), клики (целевая страница),
    クリック（誘導先）, クリック数（誘導先）, 点击量（目标页面）, 点击数（目标页面）,
    ad clicks, total clicks, click-throughs, taps, swipes, swipe ups, переходы,
    clicks (all), klicks (alle), clics (todos), cliques (todos), clics (tous), clic (tutti),
    klikken (alle), клики (все), クリック(すべて), 点击量（全部）, 點擊次數（全部）, 클릭(전체),
    kliknięcia (wszystkie), tıklamalar (tümü), klik (semua), lượt click (tất cả), all clicks,
    website clicks, outbound clicks, paid outbound clicks, url clicks, clics de enlace,
    clics en enlaces, cliques em links, pin clicks, clickthrough 1"""
)
IMPRESSIONS = names(
    """impressions, impr., impression, imps, imp, impressionen, impresiones, impressões,
    impressioni, vertoningen, weergaven, vert., показы, покази, 表示回数, インプレッション,
    インプレッション数, 展示量, 展示次数, 展示数, 展现量, 展现数, 展现, 曝光量, 曝光数, 曝光次数,
    曝光次數, 曝光數, 曝光, 노출수, 노출, wyświetlenia, wyśw., gösterimler, gösterim, göstr.,
    impresi, tayangan, lượt hiển thị, số lượt hiển thị, visningar, exponeringar, zobrazení,
    ad impressions, paid impressions, total impressions, impression 1, expositions, displays"""
)
SPEND = names(
    """spend, cost, amount spent, total spent, spent, total cost, total spend, ad spend, costs,
    spends, media cost, media spend, billed charge, kosten, ausgaben, ausgegebener betrag,
    gesamtausgaben, costo, coste, gasto, gasto total, total gastado, importe gastado, inversión,
    custo, gastos, valor usado, valor gasto, montante gasto, total gasto, total investido, coût,
    dépenses, montant dépensé, total dépensé, dépenses totales, spesa, importo speso,
    besteed bedrag, costo total, coste total, custo total, coût total, gesamtkosten, investimento,
    dépense, расход, расходы, сумма затрат, потраченная сумма, затраты, потрачено, стоимость,
    витрати, 費用, コスト, 消化金額, ご利用金額, 利用金額, 広告費, 花费, 花費, 花费金额, 花費金額,
    已花费金额, 消耗, 总消耗, 消费, 费用, 总费用, 总成本, 支出, 비용, 총비용, 지출 금액, koszt,
    wydana kwota, maliyet, harcanan tutar, biaya, jumlah yang dibelanjakan, chi phí,
    số tiền đã chi tiêu, kostnad"""
)
DATE = names(
    """date, day, tag, datum, día, fecha, data, jour, giorno, dag, дата, день, 日, 日付, 日別, 日期,
    天, 天數, 单日, 일, 날짜, dzień, gün, tarih, hari, tanggal, ngày, by day, report date, date day,
    stat time day, stat time hour, gregorian date, time period, start date (in utc),
    startdatum (in utc), startdatum (utc), date de début (en utc), date de début (utc),
    fecha de inicio (en utc), fecha de inicio (utc), data de início (em utc), data de início (utc),
    reporting starts, date start, berichtsstart, inicio del informe, início dos relatórios,
    début des rapports, дата начала отчетности, レポート開始日, 报告开始日期, 分析報告開始,
    week, woche, semana, semaine, settimana, неделя, 週, 周, month,
    monat, mes, mois, mese, месяц, 月"""
)
END_DATE = names(
    """reporting ends, date stop, end date (in utc), berichtsende, fin del informe,
    término dos relatórios, encerramento dos relatórios, fin des rapports,
    дата окончания отчетности, レポート終了日, 报告结束日期, 分析報告結束"""
)
ENTITY = names("entity, record type, entität, entidad, entidade, entité, エンティティ, 实体层级")
CURRENCY = names(
    """currency, currency code, account currency, advertiser currency, local spend currency,
    währung, währungscode, moneda, moeda, devise"""
)
NOT_CLICKS = names(
    """interactions, results, engagements, interaktionen, ergebnisse, interacciones, resultados,
    interações, résultats, interazioni, risultati"""
)
NOT_IMPRESSIONS = names("reach, views, reichweite, alcance, couverture, охват, リーチ, 觸及人數")

# What a report can have a row for, from the finest down.
LEVELS = {
    "ad": names(
        """ad, ads, creative, promoted tweet, tweet, promoted post, pin promotion, promoted pin,
        youtube ad, anzeige, anzeigen, werbeanzeige, werbeanzeigen, anuncio, annonce, publicité,
        annuncio, inserzione, advertentie, объявление, объявления, рекламы, реклама, 広告, 广告,
        廣告, 创意, 素材, 광고, reklama, reklamy, reklam, iklan, quảng cáo"""
    ),
    "headline": names("headline, headline 1, заголовок, 広告見出し 1, título 1, titre 1"),
    "search term": names(
        """search term, customer search term, search query, query, suchbegriff, término de búsqueda,
        termo de pesquisa, terme de recherche, поисковый запрос, 検索語句, 搜索词, 客户搜索词"""
    ),
    "keyword": names(
        """keyword, search keyword, keyword text, palabra clave, palavra-chave, mot clé,
        ключевая фраза, ключевое слово, условие показа, キーワード, 关键词, 關鍵字, 키워드,
        advertised sku, advertised asin, targeting"""
    ),
    "ad group": names(
        """ad group, ad set, ad squad, line item, asset group, anzeigengruppe, anzeigengruppen,
        grupo de anuncios, conjunto de anuncios, groupe d'annonces, ensemble de publicités,
        gruppo di inserzioni, группа, группы, группа объявлений, группы объявлений, 広告グループ,
        広告セット, 广告组, 廣告組合, 廣告群組, 推广单元, 광고그룹, 광고 세트,
        set iklan, nhóm quảng cáo"""
    ),
    "insertion order": names("insertion order, io"),
    "campaign": names(
        """campaign, campaigns, kampagne, kampagnen, campaña, campanha, campagne, campagna,
        кампания, кампании, キャンペーン, 广告系列, 广告活动, 推广计划, 广告计划, 计划, 推广系列,
        行銷活動, 廣告活動, 캠페인, kampania, kampanii, kampanya, kampanye, chiến dịch"""
    ),
    "account": names("account, ad account, advertiser, customer, konto, アカウント, channel"),
}
# The words before or after a level that make it a name or an id.
NAME_WORDS = names(
    """name, title, text, naam, nombre, nome, nom, название, 名, の名前, 名称, 名稱, 이름, nazwa,
    adı, nama, tên"""
)
ID_WORDS = names("id, identificador, identificação, идентификатор, номер, №, 编号, 編號")
LINKS = names("der, des, de, del, de la, de l', do, da, du, dell', della")
MATCH_TYPE = names("match type, keyword match type, search keyword match type")

CLICK_TYPE = names(
    """click type, klicktyp, tipo de clic, tipo de clique, type de clic, クリックタイプ, 点击类型,
    тип клика"""
)
CONVERSION_TYPE = names(
    """conversion action, conversion action name, conversion name, conversion type name,
    conversion category, action type, conversion-aktion, acción de conversión, ação de conversão,
    action de conversion, conversion action category, conversion type, conversion event,
    conversion goal, goal, goal name, floodlight activity, floodlight activity name"""
)
# A part of the name of a column whose rows are of different impressions.
AUDIENCE = re.compile(
    r"\b(?:device|placement|platform|network|site|age|gender|audience|country|region|state|city"
    r"|hour|day|date|week|month|period)s?\b"
)
# A part of the name of a column that says how conversions were credited.
ATTRIBUTION = re.compile(
    r"att?ribu|lookback|\b(?:window|fenster|janela|ventana)s?\b|атрибуц|アトリビューション|归因|歸因|기여"
)
# The labels of rows that happened, and of rows that did not.
ACTUAL = names(
    """actual, act, real, realized, realised, historical, history, observed, delivered, reported,
    provisional, preliminary, ist, réel, réalisé, realizado, reale, consuntivo, werkelijk, факт,
    実績, 实际, 實際, 실적"""
)
# Of those, the words that often mean something else.
MAYBE_ACTUAL = names("act, real, historical, history, observed, delivered, reported")
PLANNED = names(
    """forecast, forecasted, fcst, projected, projection, planned, predicted, prediction, budgeted,
    prognose, geplant, prévision, prévu, prévisionnel, previsto, previsión, previsão, previsione,
    pronóstico, proyectado, proyección, projetado, projeção, planificado, planejado, прогноз,
    予測, 見込み, 预测, 預測, 예측"""
)
MAYBE_PLANNED = names(
    """plan, budget, target, goal, estimate, estimated, expected, outlook, future, fc, soll, ziel,
    objectif, objetivo, presupuesto, orçamento, orçado, план, бюджет, 計画, 予算, 目標, 计划, 预算,
    目标, 계획"""
)
# The heading of a column of such labels.
SCENARIO = re.compile(
    r"(?:(?:data|row|record|value|entry) )?(?:type|kind|status|source)|scenario|version|basis"
    r"|szenario|typ|tipo|escenario|cenário|scénario|тип|сценарий"
)
# The heading of a column that says what was advertised, where, or to whom.
SUBJECT = re.compile(
    "audience|segment|targeting|interest|topic|keyword|term|query|placement|site|section|page"
    "|product|campaign|group|creative|strategy|retailer|shop|store"
)
RESULT_KIND = names(
    """result indicator, result type, ergebnisindikator, ergebnistyp, indicador de resultado,
    indicador de resultados, tipo de resultado, indicateur de résultats, type de résultat,
    индикатор результата, тип результата, 結果インジケーター, 結果のタイプ, 結果タイプ, 成效指标,
    成效类型, 成果指標, 成果類型"""
)
RESULTS = names(
    """results, result, ergebnisse, resultados, résultats, risultati,
    результаты, результат, 結果, 成效, 成果"""
)
# The platform's own count of what the advertiser chose to count.
CONVERSIONS = names(
    """conversions qualified, conversions, conv., total conversions, conversion,
    external website conversions, konversionen, conversiones, conversões, conversioni, conversies,
    конверсии, コンバージョン, コンバージョン数, cv, cv数, 转化次数, 转化数, 转化量, 轉換, 轉換次數,
    전환수, konwersje, dönüşümler, konversi"""
)
_REVENUE = "revenue, sales, attributed sales, доход, выручка, 売上, 销售额, 总销售额, 7天总销售额"
VALUE = names(
    f"""conversion value, conversions value, conv. value, conv.-wert, conversion-wert, valor conv.,
    valor de conv., valor de conversión, valor de conversão, valeur de conv., ценность конв.,
    コンバージョン値, コンバージョンの価値, 转化价值, 轉換價值, {_REVENUE}"""
)
# Each kind of conversion: the names of its count, and those of its value.
KINDS = (
    (
        names(
            """purchases, purchase, website purchases, conversion purchases, complete payment,
            actions:purchase, actions:offsite_conversion.fb_pixel_purchase,
            total conversions (checkout), orders, checkouts, transactions,
            käufe, compras, achats, acquisti, покупки, заказы,
            購入, 注文数, 购买量, 购物次数, 購買次數, 订单数, 7天总订单数"""
        ),
        names(
            f"""purchases conversion value, purchase conversion value, purchase value,
            purchase revenue, total order value (checkout), action_values:purchase,
            action_values:offsite_conversion.fb_pixel_purchase,
            purchases value, website purchases conversion value, conversion purchases value,
            valor de conversión de compras, valor de conversão da compra, 購入のコンバージョン値,
            購買轉換值, conversion value, {_REVENUE}"""
        ),
    ),
    (RESULTS, names("results value, result value")),
    (
        names("""leads, website leads, one click leads, actions:lead, clientes potenciales, лиды,
            リード"""),
        names("leads conversion value, lead value"),
    ),
    (names("installs, app installs, mobile app installs, tap installs, установки"), ()),
    (names("sign ups, conversion sign ups, registrations, registrations completed"), ()),
    (names("messaging conversations started"), ()),
    (names("approved conversion, approved conversions"), ()),
)
ALL_CONVERSIONS = (
    names("all conv., all conversions"),
    names("all conv. value, all conversions value"),
)


ANY_CONVERSIONS = sum((counts for counts, _ in (*KINDS, ALL_CONVERSIONS)), CONVERSIONS)
