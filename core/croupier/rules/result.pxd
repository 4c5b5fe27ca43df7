cpdef checked_result(result, ruleset)
