"""How often decisions are wrong, and whether a policy's profit flatters itself.

python -m benchmarks.decisions [boundary | designs | policy | settling | plans] [runs]
"""

import sys
from collections import Counter
from functools import partial
from operator import itemgetter

import numpy as np

import clicklift as cl
from benchmarks import customers, worlds
from clicklift.data.cells import Cells, Metric, Sums

VALUE, RATE = 50.0, 0.002


def purchases(random, buyers, skew):
    orders = VALUE * random.lognormal(-(skew**2) / 2, skew, buyers.sum())
    group = np.repeat(np.arange(len(buyers)), buyers)
    sums = Sums(*(np.bincount(group, x, len(buyers)).astype(float) for x in (orders, orders**2)))
    return Metric(buyers, {"revenue": sums} if skew else {})


def experiment(random, users, rates, skew=0.0):
    """Draw a test. Rows are segments; columns are the control, then each arm."""
    users, rates = np.broadcast_arrays(np.atleast_2d(users), np.atleast_2d(rates))
    segment, arm = (index.ravel() for index in np.indices(users.shape))
    buyers = random.binomial(users, rates).ravel()
    cells = Cells(
        arm_names=("control", *(f"a{i}" for i in range(1, users.shape[1]))),
        arm=arm,
        segments={"s": segment.astype(str).astype(object)} if len(users) > 1 else {},
        users=users.ravel(),
        metrics={"converted": purchases(random, buyers, skew)},
    )
    return cl.Counts.from_cells(cells)


def analyzed(counts, skew, cost, **options):
    value = None if skew else VALUE
    return cl.analyze(counts, cost_per_user=cost, value=value, margin=1, draws=1024, **options)


def boundary(runs):
    print("| Judged | Treated | Control's converters | Lift | Orders | Keep | Stop |")
    random, rate = np.random.default_rng(1), 0.002
    for judged, share, expected, lift in [
        ("campaign", 0.5, 5, 1),
        ("campaign", 0.5, 1000, 0.1),
        ("campaign", 0.9, 30, 0.3),
        ("arms", 0.5, 10, 0.5),
        ("segments", 0.5, 5, 1),
        ("segments", 0.9, 5, 0.5),
        ("segments", 0.5, 300, 0.2),
    ]:
        control = round(expected / rate)
        arms, segments = 2 if judged == "arms" else 1, 8 if judged == "segments" else 1
        users = np.tile([control, *[round(control * share / (1 - share))] * arms], (segments, 1))
        for skew in 0, 1.2:
            said = Counter()
            for _ in range(runs // segments):
                counts = experiment(random, users, [rate, *[rate * (1 + lift)] * arms], skew)
                result = analyzed(counts, skew, rate * lift * VALUE)
                said.update(x.decision.action for x in result.arms or result.segments or [result])
            world = f"{judged} | {share:.0%} | {expected} | {lift:+.0%}"
            keep, stop = (f"{said[action] / said.total():.1%}" for action in ("keep", "stop"))
            orders = "skewed" if skew else "fixed"
            print(f"| {world} | {orders} | {keep} | {stop} |")


def dated(random, split, expected, lift, skew, window=1):
    """Draw a test whose ad adds the same chance on every day, while the baseline falls."""
    users = worlds.dealt(random, expected / RATE / np.sum(1 - np.array(split)), split)
    rates = RATE * np.add.outer([0, lift], np.linspace(1.5, 0.5, len(split)))
    by_lag = np.repeat(rates[..., None] / window, window + 1, axis=2)  # the last is never
    people = random.multinomial(users, by_lag)
    arm, day, lag = np.nonzero(people)
    people, bought = people[people > 0], lag < window
    return Cells(
        arm_names=("control", "a1"),
        arm=arm,
        entry_day=worlds.FIRST_DAY + day,
        conversion_day=np.where(bought, worlds.FIRST_DAY + day + lag, np.datetime64("NaT")),
        users=people,
        metrics={"converted": purchases(random, people * bought, skew)},
        users_cut_by_window=np.zeros(len(arm)) if window > 1 else None,
    )


def one_look(split, expected, lift, random, skew, **options):
    counts = cl.Counts.from_cells(dated(random, split, expected, lift, skew))
    return analyzed(counts, skew, RATE * lift * VALUE, **options).decision.action


def first_decision(expected, lift, random, skew, planned, days=7, window=3):
    """Look each day at the users whose window has closed, and act on the first keep or stop."""
    cells = dated(random, [0.5] * days, expected, lift, skew, window)
    for last in worlds.FIRST_DAY + np.arange(days):
        closed = np.flatnonzero(cells.entry_day <= last)
        counts = cl.Counts.from_cells(cells.regrouped(closed, itemgetter(closed)))
        plan = {"planned_days": days + window - 1, "end": str(last + window)} if planned else {}
        result = analyzed(counts, skew, RATE * lift * VALUE, sequential=True, **plan)
        if result.decision.action != "undecided":
            break
    return result.decision.action


def adjusted_test(split, users, random, skew, lift=0.3):
    before, revenue = customers.shop(random, users)
    arm, seen, _ = customers.holdout(random, revenue, split, lift)
    worth = revenue if skew else VALUE * (revenue > 0)
    counts = customers.counts_of(arm, before, seen if skew else VALUE * (seen > 0))
    return analyzed(counts, skew, worth.mean() * lift / (1 + lift)).decision.action


RAMP, ROLLOUT = np.repeat([0.1, 0.5], 4), np.repeat([0.5, 0.99], [2, 6])
DESIGNS = {  # each with its twelfths of the runs, since daily looks are slow
    "A ramp from 10% to 50% treated | 20": (partial(one_look, RAMP, 20, 0.5), 10),
    "The same | 500": (partial(one_look, RAMP, 500, 0.2), 10),
    "A rollout from 50% to 99% | 50": (partial(one_look, ROLLOUT, 50, 0.5), 10),
    "A planned end, with no window | 100": (
        partial(one_look, [0.5] * 8, 100, 0.3, sequential=True, planned_days=8),
        10,
    ),
    "Daily looks up to a planned end | 20": (partial(first_decision, 20, 0.5, planned=True), 6),
    "The same | 300": (partial(first_decision, 300, 0.2, planned=True), 6),
    "Daily looks with no end | 300": (partial(first_decision, 300, 0.2, planned=False), 2),
    "Adjusted, 50% treated | 150": (partial(adjusted_test, 0.5, 2000), 8),
    "Adjusted, 90% treated | 45": (partial(adjusted_test, 0.9, 3000), 8),
}


def designs(runs):
    """Campaigns at break-even, in tests that are not one plain comparison."""
    print("| Design | Control's converters | Keep, fixed | Stop | Keep, skewed | Stop | Tests |")
    for name, (world, weight) in DESIGNS.items():
        tests, shares = round(runs * weight / 12), []
        for skew in 0, 1.2:
            random = np.random.default_rng(5)
            said = Counter(world(random, skew) for _ in range(tests))
            shares += [f"{said[action] / tests:.1%}" for action in ("keep", "stop")]
        print(f"| {name} | {' | '.join(shares)} | {tests:,} |", flush=True)


def policy(runs):
    """Profits are in standard errors of the whole campaign's."""
    print("| World | Orders | True | Ours | Winners' own | Covered | Proven, and worse |")
    random, rate, users, cost = np.random.default_rng(2), 0.01, 5000, 0.01 * 0.3 * VALUE
    worlds = {
        "8 segments at break-even": lambda: np.full((8, 1), 0.3),
        "40 segments at break-even": lambda: np.full((40, 1), 0.3),
        "8 that differ": lambda: random.normal(0.3, 0.3, (8, 1)),
        "2 of 8 pay": lambda: np.array([[1.0]] * 2 + [[0]] * 6),
        "8 that differ, 3 arms": lambda: random.normal(0.3, 0.3, (8, 3)),
    }
    for name, lifts_of in worlds.items():
        for skew in 0, 1.2:
            rows = []
            for _ in range(runs // 6):
                lifts = lifts_of().clip(-0.9)
                rates = rate * np.column_stack([np.ones(len(lifts)), 1 + lifts])
                counts = experiment(random, users, rates, skew)
                result = analyzed(counts, skew, cost)
                each = (rate * lifts * VALUE - cost) * users * lifts.shape[1]
                chosen = result.policy.keep
                true = sum(each[int(c.segment), int((c.arm or "a1")[1]) - 1] for c in chosen)
                metric = counts.cells.primary
                seen = metric.amounts["revenue"].total if skew else metric.converters * VALUE
                seen = seen.reshape(rates.shape)
                own = ((seen[:, 1:] - seen[:, :1]).max(axis=1) - cost * users).clip(0).sum()
                found, whole = result.policy.profit, result.money.profit
                proven = result.decision.next_step.startswith("Run ")
                worse = proven and true <= max(each.mean(axis=1).sum(), 0) + 1e-6
                covered = found.low - 1e-6 <= true <= found.high + 1e-6
                error = (whole.high - whole.low) / 3.29
                rows.append((true, found.median, own * lifts.shape[1], covered, worse, error))
            *profits, covered, worse, error = np.mean(rows, axis=0)
            shown = " | ".join(f"{profit / error:.2f}" for profit in profits)
            orders = "skewed" if skew else "fixed"
            print(f"| {name} | {orders} | {shown} | {covered:.0%} | {worse:.1%} |")


def settling(runs):
    """Lifts are spread widely, as the advice supposes, and each advised test is then run."""
    print("| Control's converters | Orders | Settled |")
    random, rate = np.random.default_rng(3), 0.002
    for expected in 15, 300:
        for skew in 0, 1.2:
            settled, users, cost = [], round(expected / rate), rate * VALUE
            for _ in range(runs):
                rates = [
                    rate,
                    rate * 2 * np.exp(random.uniform(-1, 1) * 12 / np.sqrt(3 * expected)),
                ]
                first = analyzed(experiment(random, users, rates, skew), skew, cost)
                if test := first.next_test:
                    second = analyzed(experiment(random, test.users // 2, rates, skew), skew, cost)
                    settled.append(second.decision.action != "undecided")
            orders = "skewed" if skew else "fixed"
            print(f"| {expected} | {orders} | {np.mean(settled):.0%} of {len(settled)} |")


def plans(runs):
    """Run tests of the planned size through `analyze`. Each should detect its lift in 80%."""
    random = np.random.default_rng(4)
    for rate, lift, days in (0.01, 0.1, 28), (1e-4, 1, 14):
        plan = cl.plan(conversion_rate=rate, lift=lift, sequential=True, days=days)
        users, found = np.full((2, days), plan.users // (2 * days)), []
        for _ in range(runs // 2):
            counts = worlds.table(random.binomial(users, [[rate], [rate * (1 + lift)]]), users)
            end = str(worlds.FIRST_DAY + plan.planned_days)
            result = worlds.analyze(
                counts, sequential=True, planned_days=plan.planned_days, end=end
            )
            found.append(any(day.effect.low > 0 for day in result.daily))
        print(f"{days} daily looks, a rate of {rate:g}, a lift of {lift:.0%}: {np.mean(found):.1%}")

    def adjusted(users):
        before, revenue = customers.shop(random, users, rate=1)
        arm, seen, _ = customers.holdout(random, revenue, lift=0.1)
        return worlds.analyze(customers.counts_of(arm, before, seen))

    earlier = adjusted(200_000)
    plan = cl.plan(from_result=earlier, lift=0.1)
    found = [adjusted(plan.users).campaign.direction > 0 for _ in range(runs // 2)]
    print(f"A variance ratio of {plan.variance_ratio:.2f}: {np.mean(found):.1%}")


if __name__ == "__main__":
    studies = {study.__name__: study for study in (boundary, designs, policy, settling, plans)}
    for wanted in sys.argv[1:2] or studies:
        studies[wanted](int(sys.argv[2]) if len(sys.argv) > 2 else 1200)
