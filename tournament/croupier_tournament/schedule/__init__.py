"""Round robins and gauntlets for any table size. This is arithmetic, and knows no database."""

from croupier_tournament.schedule.design import Design
from croupier_tournament.schedule.order import arrange
from croupier_tournament.schedule.succession import inherited
from croupier_tournament.schedule.tables import Tables, count_meetings, number_alike

__all__ = ["Design", "Tables", "arrange", "count_meetings", "inherited", "number_alike"]
