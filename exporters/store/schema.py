"""The store's format, as the steps that build it. A released step is never edited: add one."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from sampler.errors import UserError

MIGRATIONS = [
    """
    -- Small documents by name: the counts, and the drift detector's state.
    CREATE TABLE state (name TEXT NOT NULL, value BLOB NOT NULL);

    -- Every trace that was closed, so that none is counted twice.
    CREATE TABLE ledger (
        position BIGINT NOT NULL, stored DOUBLE NOT NULL, trace_key UHUGEINT NOT NULL,
        span_ids BLOB NOT NULL, dropped TEXT, final BOOLEAN NOT NULL);

    -- Times are seconds since the epoch. `outline` is JSON, {interaction, scores}, less the text.
    CREATE TABLE interactions (
        stored DOUBLE NOT NULL, time DOUBLE NOT NULL, trace_id TEXT NOT NULL,
        session_id TEXT, user_id TEXT, outline TEXT NOT NULL);

    -- The same JSON with its text, in pieces, because DuckDB holds 2,048 rows in memory at a time.
    CREATE TABLE texts (
        stored DOUBLE NOT NULL, trace_id TEXT NOT NULL, part INTEGER NOT NULL, piece TEXT NOT NULL);

    -- The dimension '' is all traffic.
    CREATE TABLE rollups (
        hour BIGINT NOT NULL, dimension TEXT NOT NULL, value TEXT NOT NULL,
        scorer TEXT NOT NULL, version TEXT NOT NULL, outcome TEXT NOT NULL,
        scores BIGINT NOT NULL, weight DOUBLE NOT NULL, weighted_sum DOUBLE NOT NULL);

    CREATE TABLE alerts (id TEXT NOT NULL, time DOUBLE NOT NULL, alert TEXT NOT NULL);

    -- A case keeps its interaction from expiring, as a label does.
    CREATE TABLE cases (
        id TEXT NOT NULL, state TEXT NOT NULL, created DOUBLE NOT NULL, scorer TEXT NOT NULL,
        certainty DOUBLE NOT NULL, count BIGINT NOT NULL, trace_id TEXT NOT NULL);

    CREATE TABLE labels (
        time DOUBLE NOT NULL, trace_id TEXT NOT NULL, scorer TEXT NOT NULL,
        passed BOOLEAN NOT NULL, labeller TEXT NOT NULL);

    -- Those chosen for a judge. `job` is JSON, with no text.
    CREATE TABLE judge_queue (trace_id TEXT NOT NULL, scorer TEXT NOT NULL, job TEXT NOT NULL);

    -- The last day's sums for the judged rates. See exporters/judging/estimate.py.
    CREATE TABLE judged_sums (
        hour BIGINT NOT NULL, scorer TEXT NOT NULL, version TEXT NOT NULL,
        dimension TEXT NOT NULL, value TEXT NOT NULL, failures DOUBLE, verdicts DOUBLE,
        failures_squared DOUBLE, product DOUBLE, verdicts_squared DOUBLE, forecast_failures DOUBLE,
        forecast_verdicts DOUBLE, forecast_variance DOUBLE, failed DOUBLE, judged DOUBLE);
    """,
]


def migrate(database: DuckDBPyConnection, path: Path) -> None:
    """Bring the file to the newest format. Call it in a transaction."""
    database.execute("CREATE TABLE IF NOT EXISTS format AS SELECT 0 AS version")
    ((version,),) = database.execute("FROM format").fetchall()
    if version > len(MIGRATIONS):
        raise UserError(f"{path} was written by a newer sidescore (format {version}): upgrade")
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        database.execute(script)
        database.execute("UPDATE format SET version = ?", [number])
