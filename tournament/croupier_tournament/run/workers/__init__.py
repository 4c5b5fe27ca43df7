"""Playing blocks of the schedule in other processes: a local pool, or a Dask cluster."""
