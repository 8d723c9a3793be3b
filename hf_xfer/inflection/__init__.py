"""Word inflection (Jin & Kann 2017): word lists, conditions, scores and recipes."""
