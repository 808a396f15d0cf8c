"""What to simulate."""

from dataclasses import dataclass, fields
from typing import Any, Literal, TypedDict

import numpy as np

from clicklift.data.cells import MAX_SEGMENTS
from clicklift.data.options import fraction, number, positive, whole
from clicklift.errors import InputError
from clicklift.stats.world import World, chosen_lift, usual_baseline_ratio

Form = Literal["counts", "users", "logs", "report", "tests", "regions"]
Format = Literal["csv", "csv.gz", "parquet"]

FIRST_DAY = np.datetime64("2026-03-02")
DEFAULT_LIFT = 0.2
DEFAULT_BASELINE_RATIO = 5.0
MAX_DAYS = 366
MAX_USERS_IN_FILES = 200_000_000
MAX_USERS_WITH_A_PAST = 50_000_000
MAX_REPORT_ROWS = 5_000_000
MAX_TESTS = 20_000

# What each form but an experiment's describes, its own options, and those that it borrows.
_OTHER_FORMS = {
    "report": (
        "an ad report",
        {"ads", "daily_impressions", "drift", "cpc", "conversions_per_click"},
        {"click_rate", "days"},
    ),
    "regions": ("sales by region", {"regions"}, {"days", "lift"}),
    "tests": (
        "a set of tests",
        {"tests", "lift_spread"},
        {"users", "treatment_share", "conversion_rate", "lift", "days", "value"},
    ),
}


class ScenarioOptions(TypedDict, total=False):
    """The truth behind simulated data.

    Parameters
    ----------
    users
        Users in both arms together, 200,000 unless given.
    treatment_share
        Each user's chance of being treated, 0.5 unless given.
    conversion_rate
        The share of users who convert without the ad, 0.01 unless given.
    lift
        The campaign's lift, 0.2 unless given. 0 is no effect, and -0.1 is harm.
    click_rate
        The share of users who would click, 0.02 unless given. In a report, the mean clicks per
        impression.
    baseline_ratio
        How many times likelier clickers are to convert anyway: 5 unless given, and less where
        conversions are too common for that.
    clicker_lift
        The clickers' own lift. The non-clickers take the rest of the campaign's.
    non_clicker_lift
        The non-clickers' own lift. With 0, the ad works only through clicks.
    days
        Days over which users enter, or that a report covers: 14 unless given.
    ramp_from
        The treatment share in the first half of the days, when users convert twice as often.
    segments
        Add an `audience` column with this many values.
    segment_spread
        Segments' effects run evenly from 1 - spread to 1 + spread times the campaign's. The
        spread is 1 unless given.
    value
        Add log-normal order values with this mean.
    converted_before
        Add conversions before entry, at each group's rate without the ad.
    customers
        The share of users who have ordered before, as 0.2. Their past predicts who converts.
    baseline_ratio_before
        The baseline ratio before entry, if it was different then.
    assignments
        Logs of a plain holdout: everyone is assigned, and only the treated see ads.
    reach
        With assignments, the share of the treated who see an ad. The lift stays that of everyone.
    ads
        Ads in a report, 20 unless given.
    daily_impressions
        Mean impressions per ad and day in a report, 2,000 unless given.
    drift
        The standard deviation of a day's step in each ad's log click odds, in a report: 0.05
        unless given.
    cpc
        The typical cost per click in a report, 0.5 unless given.
    conversions_per_click
        Add `conversions` to a report, for `cpa`. Every ad has this rate, as 0.05.
    tests
        Tests in a set, 40 unless given. The users and the lift are then the typical test's.
    lift_spread
        The standard deviation of log(1 + lift) in a set of tests, 0.1 unless given.
    regions
        Regions in a table of sales, 40 unless given. The days are then those of the test.
    """

    users: int
    treatment_share: float
    conversion_rate: float
    lift: float | None
    click_rate: float
    baseline_ratio: float | None
    clicker_lift: float | None
    non_clicker_lift: float | None
    days: int
    ramp_from: float | None
    segments: int
    segment_spread: float
    value: float | None
    converted_before: bool
    customers: float
    baseline_ratio_before: float | None
    assignments: bool
    reach: float
    ads: int
    daily_impressions: float
    drift: float
    cpc: float
    conversions_per_click: float | None
    tests: int
    lift_spread: float
    regions: int


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Checked options, with their defaults."""

    users: int = 200_000
    treatment_share: float = 0.5
    conversion_rate: float = 0.01
    lift: float | None = None
    click_rate: float = 0.02
    baseline_ratio: float | None = None
    clicker_lift: float | None = None
    non_clicker_lift: float | None = None
    days: int = 14
    ramp_from: float | None = None
    segments: int = 1
    segment_spread: float = 1.0
    value: float | None = None
    converted_before: bool = False
    customers: float = 0.0
    baseline_ratio_before: float | None = None
    assignments: bool = False
    reach: float = 1.0
    ads: int = 20
    daily_impressions: float = 2_000
    drift: float = 0.05
    cpc: float = 0.5
    conversions_per_click: float | None = None
    tests: int = 40
    lift_spread: float = 0.1
    regions: int = 40

    def __post_init__(self) -> None:
        checked: dict[str, float] = {
            "users": whole(self.users, "users", low=2),
            "treatment_share": fraction(self.treatment_share, "treatment_share"),
            "click_rate": number(self.click_rate, "click_rate", low=0, high=1),
            "conversion_rate": number(self.conversion_rate, "conversion_rate", low=0, high=1),
            "customers": number(self.customers, "customers", low=0, high=1),
            "reach": number(self.reach, "reach", high=1),
            "days": whole(self.days, "days", low=2 if self.ramp_from else 1, high=MAX_DAYS),
            "segments": whole(self.segments, "segments", low=1, high=MAX_SEGMENTS),
            "segment_spread": number(self.segment_spread, "segment_spread", low=0),
            "ads": whole(self.ads, "ads", low=1),
            "daily_impressions": number(
                self.daily_impressions, "daily_impressions", low=1, high=1e9
            ),
            "drift": number(self.drift, "drift", low=0, high=1),
            "cpc": number(self.cpc, "cpc", low=0, high=1e9),
            "tests": whole(self.tests, "tests", low=2, high=MAX_TESTS),
            "lift_spread": number(self.lift_spread, "lift_spread", low=0, high=1),
            "regions": whole(self.regions, "regions", low=3, high=2_000),
        }
        for name in "ramp_from", "conversions_per_click":
            if (share := getattr(self, name)) is not None:
                checked[name] = fraction(share, name)
        if self.value is not None:
            checked["value"] = number(self.value, "value", low=0.01, high=1e9)
        if self.reach < 1:
            if self.reach <= self.click_rate:
                raise InputError(
                    f"reach is {self.reach}. It must be above click_rate ({self.click_rate}), "
                    "since every clicker is reached."
                )
            checked["assignments"] = True
        if self.baseline_ratio_before is not None:
            positive(self.baseline_ratio_before, "baseline_ratio_before")
            checked["converted_before"] = True
        if self.customers and (self.converted_before or self.baseline_ratio_before):
            raise InputError("customers and converted_before each make a past. Leave one out.")
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def changed(self) -> dict[str, Any]:
        """Return the options that differ from their defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return {field.name: value for field, value in values.items() if value != field.default}

    def check_fits(self, form: Form) -> None:
        """Refuse an option that this form would ignore, and a size past the limits."""
        for name in self.changed():
            for other, (what, own, _) in _OTHER_FORMS.items():
                if name in own and form != other:
                    raise InputError(f"{name} describes {what}. Use it with the form '{other}'.")
            if form in _OTHER_FORMS:
                what, own, borrowed = _OTHER_FORMS[form]
                if name not in own | borrowed:
                    raise InputError(f"{name} describes an experiment, not {what}. Leave it out.")
        if self.assignments and form != "logs":
            raise InputError("assignments and reach describe logs. Use them with the form 'logs'.")
        if self.customers and (form == "counts" or self.users > MAX_USERS_WITH_A_PAST):
            raise InputError(
                "customers gives each user a past. Use it with the form 'users' or 'logs', and at "
                f"most {MAX_USERS_WITH_A_PAST:,} users."
            )
        if form in ("users", "logs") and self.users > MAX_USERS_IN_FILES:
            raise InputError(
                f"users is {self.users:,}, and files hold at most {MAX_USERS_IN_FILES:,}. "
                "The form 'counts' takes more."
            )
        if self.ads * self.days > MAX_REPORT_ROWS:
            raise InputError(
                f"{self.ads:,} ads over {self.days} days make more than {MAX_REPORT_ROWS:,} rows. "
                "Lower ads or days."
            )

    def stated_lift(self) -> float:
        """Return the lift of a form that has no clickers."""
        return DEFAULT_LIFT if self.lift is None else number(self.lift, "lift", low=-0.99, high=100)

    def world(self) -> World:
        lift = chosen_lift(
            self.lift, self.clicker_lift, self.non_clicker_lift, default=DEFAULT_LIFT
        )
        ratio = self.baseline_ratio
        if ratio is None:
            highest = self.conversion_rate * (1 + max(number(lift, "lift"), 0))
            ratio = usual_baseline_ratio(highest, DEFAULT_BASELINE_RATIO)
        return World.from_lifts(
            conversion_rate=self.conversion_rate,
            click_rate=self.click_rate,
            baseline_ratio=ratio,
            lift=lift,
            clicker_lift=self.clicker_lift,
            non_clicker_lift=self.non_clicker_lift,
        )

    def world_before(self) -> World:
        """Return a world whose rates without the ad are those before entry."""
        if self.baseline_ratio_before is None:
            return self.world()
        return World.from_lifts(
            conversion_rate=self.conversion_rate,
            click_rate=self.click_rate,
            baseline_ratio=self.baseline_ratio_before,
            lift=0,
        )
