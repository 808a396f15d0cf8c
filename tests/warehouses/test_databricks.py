"""Databricks' dialect, on the Spark that it is built on."""

import pytest

from clicklift.engines.connect import connect
from tests.warehouses.test_rehearsal import rehearse_all

pytestmark = pytest.mark.spark


class SparkConnection:
    description = ()

    def __init__(self, session):
        self.session = session

    def cursor(self):
        return self

    def execute(self, sql):
        self.frame = self.session.sql(sql)

    def fetchall(self):
        return self.frame.collect()

    def close(self):
        pass


def test_spark_gives_the_known_answers():
    with connect("spark") as spark:
        rehearse_all(database=SparkConnection(spark.session), dialect="databricks")
