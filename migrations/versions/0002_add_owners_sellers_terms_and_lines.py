"""Add owners, sellers, contract terms, reservation lines and pool steps, and store amounts as mappings.

Nearly every table changes, and SQLite cannot alter a column or a constraint. So on both engines the old
tables are renamed, the new ones are created and filled from them, and the old ones are dropped. The work is
in the package `migration_0002`.
"""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    from migration_0002 import catalogue, contracts, identities, ledger, rebuild, reservations, simple_tables

    # Each table is filled after those that it refers to.
    with rebuild.replacing_tables() as old:
        identities.copy(old)
        ledger.copy(old)
        catalogue.copy(old)
        contracts.copy(old)
        reservations.copy(old)
        simple_tables.copy(old)
