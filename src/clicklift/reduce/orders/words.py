"""What the names and values of the columns beside an order mean. Each pattern is of folded text."""

import re
from collections.abc import Collection, Mapping

from clicklift.parse.headers import fold

_ENDING = r"(s|e?d|ing|events?)?(order)?"
_KINDS = {
    "refund": r"refund|return|chargeback|reembolso|devolucion|devolucao|remboursement|rimborso"
    r"|(ruck)?erstattung|retoure|credit(note|memo)|gutschrift",
    "cancellation": r"cancel|cancell|cancellation|void",
    "purchase": r"purchase|order|sale|transaction|conversion|buy|booking|payment"
    r"|(order|purchase|checkout)(complete|place)|(completed?|placed?)(order|purchase|payment)"
    r"|compra|pedido|ven[dt]a|achat|commande|vente|acquisto|ordine|(ein|ver)?kauf|bestellung",
    "impression": r"(ad)?(impression|imp|view|exposure|expose|serve|shown)",
    "assignment": r"(experiment)?(assignment|assign|enrol|enroll|enrollment)|experimentview",
    "click": r"(ad|link|email)?click",
    "step": r"(page|screen|product|item|content)view|view(item|content|product|cart|itemlist)"
    r"|(add|added|remove)(to|from)(cart|basket|bag|wishlist)|cart|productadd|selectitem|scroll"
    r"|(begin|initiate|start|started)?checkout(start)?|add(payment|shipping)info|sessionstart"
    r"|firstvisit|userengagement|visit|signup|(complete)?registration|(generate)?lead|login"
    r"|(app)?install|(app|email|first)?open|(start)?trial|unsubscribe|(bid|ad)request|bid"
    r"|visit[ae]|besuch|seitenaufruf|carr(ito|inho|ello)|panier|warenkorb|registro|inscription",
}
UNDOING = ("refund", "cancellation")
INVOICES = {"invoice", "rechnung", "salesreceipt"}
_WAYS_TO_PAY = {"card", "creditcard", "paypal", "cash", "banktransfer", "kreditkarte", "vorkasse"}
_STATUSES = {
    # These end an order, whatever its other rows say.
    "cancelled": r"cancell?ed|void(ed)?|(fully)?refunded|returned|reversed|charged?back|deleted"
    r"|trash|fraud(ulent)?|test(order)?|sandbox|staging|restocked|storniert|annulee?|annullato|cancelad[oa]",
    # These may be followed by a payment that works.
    "failed": r"(payment)?(failed|failure|declined|denied|rejected|error)|expired|abandoned"
    r"|(checkout)?draft|blocked|incomplete|requires(paymentmethod|confirmation|action)"
    r"|fehlgeschlagen",
    "good": r"(partially)?(paid|shipped|fulfilled)|partiallyrefunded|completed?|success(ful)?"
    r"|succeeded|ok|confirmed|approved|accepted|authori[sz]ed|captured|settled|processing"
    r"|processed|placed|created|ordered|invoiced|dispatched|delivered|done|unfulfilled|partial"
    r"|awaiting(fulfill?ment|shipment|pickup)|live|prod(uction)?"
    r"|bezahlt|abgeschlossen|payee?|pagad[oa]|pago",
}
_CODES = (
    "USD|EUR|GBP|JPY|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|RUB|UAH|CNY|HKD|TWD|KRW|SGD"
    "|INR|IDR|MYR|THB|PHP|VND|BRL|MXN|ARS|CLP|COP|ZAR|NGN|AED|SAR|ILS"
)
KIND_NAMES = (
    *("event_name", "event", "event type", "conversion action", "conversion action name"),
    *("conversion name", "conversion type", "conversion event", "activity name", "activity id"),
    *("activity", "action", "action type", "goal", "goal name", "metric", "metric name"),
)
STATUS_NAME = re.compile(
    r"((order|financial|payment|transaction|conversion|bestell|zahlungs)?statu[st]"
    r"|(order|payment|transaction)state)(code|id|name|text)?"
    r"|(statu[st]|estado|stato)(de|del|dela|dell|do)?(pedido|commande|ordine|pago|paiement)"
)
_OF_ORDERS = "order|pay|transaction|charge|purchase|checkout|conversion|invoice"
_OF_BUYERS = "loyal|member|customer|user|marital|account|login|consent"
# Any status whose values are bare codes may be the order's, unless it is plainly the buyer's.
ANY_STATUS_NAME = re.compile(rf"(?!.*({_OF_BUYERS})).*(statu[st]|estado|stato).*")
# What was declined or has expired in such a column is no payment.
_NO_PAYMENT_NAME = re.compile(
    rf"(?!.*({_OF_ORDERS})).*({_OF_BUYERS}|cookie|tracking|optin|mail|sms|promo|coupon|voucher).*"
)
# Such a status may end an order, but an order stands whatever else it says.
ASIDE_NAME = re.compile(r"(fulfil|shipping|shipment|delivery|dispute|chargeback).*stat(us|e)$")
ITEM_STATUS_NAME = re.compile(r"(order)?(line|items?|product).*stat(us|e)")
# A yes, or a date, in such a column says that the order did not stand.
CANCELLED_NAME = re.compile(
    r"(is|was)?(order)?(cancell?ed|voided|void|refunded|returned|deleted|fraud|testorder"
    r"|testtransaction|cancel|cancellation)(at|on|date|time|flag|reason)?(utc|gmt)?"
)
WHEN_OR_WHY_NAME = re.compile(r"(at|on|date|time|reason)(utc|gmt)?$")
PAID_NAME = re.compile(r"(is)?(paid|livemode|success|successful)")
# A yes in the first kind of column, or a no in the second, may be of the order or of its buyer.
SUSPECT_NAME = re.compile(r"(is)?(test|duplicated?|dupe?|spam|bot|invalid|rejected|failed)(flag)?")
VALID_NAME = re.compile(
    r"(is)?(order)?(valid|validated|approved|confirmed|completed?|verified)(flag)?"
)
# One of such a column's labels may mark test orders.
TAG_NAME = re.compile(r"(order|transaction)?(type|tags?|mode|source)|env|environment")
REFUND_NAME = re.compile(
    r"(base|converted)?(order)?(total|amount)?(refund(ed)?(value|amount|total)?|refunds)"
    rf"((in)?({_CODES.lower()}))?"
)
REFUND_ROW_NAME = re.compile("isrefund")
REFUND_LIST_NAME = re.compile("refunditems")
UNREAD_REFUND_NAME = re.compile(r"(refund|return)(ed|s)?(items?|lines?|lineitems?)|(total)?refunds")
ITEM_NAME = re.compile(
    r"(line|order)?(items?|product|article|variant|line)(id|name|sku|code|number|no|title)?"
    r"|sku(id)?|stockcode|asin|ean|upc|gtin|size|colou?r"
)
# These tell two of one item apart, but alone they show no items.
ITEM_DETAIL_NAME = re.compile(r".*(modifier|variation|option|pricepoint|flavou?r).*|(item)?notes")
ITEM_VALUE_NAME = re.compile(
    r"item|(?<!on)(?<!off)line|product|(?<!total)price|quantity|qty|units|(net|gross)sales"
)
# A till or a shop writes each line of an order once, so two that are alike are two items.
TILL_VALUE_NAME = re.compile(r"(net|gross)sales|lineitem(price|quantity)|itemcost")
# No refund comes off such a value. `monetary` and `internet` are not net.
NET_VALUE_NAME = re.compile(r"(?<!mo)(?<!inter)net|current|profit|margin")
UNIT_PRICE_NAME = re.compile(r"(unit|item|lineitem|product)?price")
QUANTITY_NAME = re.compile(r"(item|lineitem)?(quantity|qty)")
# Two copies of one row may differ in these.
BOOKKEEPING_NAME = re.compile(
    r"(event|insert|message|row|hit|request|session)id|^id$|uuid|index|load|sync|ingest|batch"
    r"|file|time|date|at$|experiment|source"
)
CURRENCIES = f"{_CODES}|[$€£¥]"
CURRENCY = re.compile(rf"(?i)\s*({CURRENCIES})\s*")
CURRENCY_NAME = re.compile(r".*currency.*|ccy|cur")
# Only such a column numbers its currencies. Any other holds rates, amounts, or a yes and a no.
CURRENCY_NUMBER_NAME = re.compile(r"currency|ccy|.*currency(id|key|code|number)")
WHOLE_CURRENCIES = (  # that Stripe counts with no cents
    *("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV"),
    *("XAF", "XOF", "XPF"),
)
# The name of a value that is in one currency, whatever the order was paid in.
CONVERTED_VALUE_NAME = re.compile(rf"(?i)(^|[^a-z])({_CODES}|base|converted)($|[^a-z])")
# Every folded value by which a column is recognised. A warehouse's sample shows no other.
ANY_WORD = (
    f"(order|purchase|product)?({'|'.join(_KINDS.values())}){_ENDING}"
    f"|(wc)?({'|'.join(_STATUSES.values())})|lost|chargerefunded|new|single|oneway"
    f"|{'|'.join(sorted(INVOICES | _WAYS_TO_PAY))}|{CURRENCIES.lower()}"
)


def _meaning(patterns: Mapping[str, str], around: str, text: str) -> str | None:
    key = fold(text)
    return next((n for n, words in patterns.items() if re.fullmatch(around % words, key)), None)


def kind_of(text: str) -> str | None:
    """Return which of _KINDS an event's name is, if any."""
    if fold(text) == "returning":  # a customer
        return None
    return _meaning(_KINDS, rf"(order|purchase|product)?(%s){_ENDING}", text)


def kinds_of(texts: Collection[str]) -> dict[str, str]:
    """Return the kind of each of a column's texts that has one."""
    # Beside these, a return is a customer or a ticket.
    other = "return" if {"new", "single", "oneway"} & set(map(fold, texts)) else None
    return {text: kind for text in texts if fold(text) != other and (kind := kind_of(text))}


def is_ledger(name: str, texts: Collection[str]) -> bool:
    """Whether a column tells invoices from other documents, and not from other ways to pay."""
    keys = set(map(fold, texts))
    if not keys & INVOICES or re.search("pay|paid|method|zahl|tender", fold(name)):
        return False
    # Its credit notes may all come later.
    named = re.fullmatch("(doc|document|transaction)?type|beleg(art|typ)", fold(name))
    return bool(named and not keys & _WAYS_TO_PAY) or "refund" in kinds_of(texts).values()


def status_of(text: str, column: str = "") -> str | None:
    """Return which of _STATUSES an order's status is, if any. WooCommerce starts each with wc."""
    if re.search("dispute|chargeback", column):  # a dispute that is cancelled costs nothing
        return "cancelled" if fold(text) in ("lost", "chargerefunded") else None
    meaning = _meaning(_STATUSES, "(wc)?(%s)", text)
    if meaning != "failed" or not column or STATUS_NAME.fullmatch(column):
        return meaning
    vague = fold(text) in ("blocked", "incomplete") and not re.search(_OF_ORDERS, column)
    return None if vague or _NO_PAYMENT_NAME.fullmatch(column) else meaning
