"""The papers' own figures, in percent."""

# Jin & Kann (2017), Table 4: means of five runs.
_SOURCES = ("arabic", "french", "italian", "catalan", "portuguese")
_TABLE_4 = {
    (50, "original"): (14.96, 42.77, 51.61, 62.16, 47.55),
    (50, "l-ciph"): (12.09, 18.37, 32.07, 29.37, 10.05),
    (50, "t-ciph"): (12.08, 34.91, 48.23, 49.63, 36.23),
    (50, "l-emb"): (13.53, 29.05, 28.42, 43.27, 27.23),
    (50, "t-emb"): (13.63, 39.41, 50.12, 56.10, 43.00),
    (50, "l-emb-sep"): (13.12, 32.40, 35.54, 42.82, 28.83),
    (50, "t-emb-sep"): (16.72, 45.16, 51.38, 59.44, 46.08),
    (200, "original"): (65.96, 70.80, 77.13, 81.42, 68.85),
    (200, "l-ciph"): (66.26, 64.91, 70.32, 71.51, 61.55),
    (200, "t-ciph"): (64.05, 70.58, 77.68, 80.40, 63.17),
    (200, "l-emb"): (71.09, 70.48, 74.12, 76.55, 73.23),
    (200, "t-emb"): (64.64, 73.64, 77.60, 81.42, 66.90),
    (200, "l-emb-sep"): (64.64, 71.80, 75.22, 77.57, 72.50),
    (200, "t-emb-sep"): (66.68, 74.34, 79.46, 83.05, 68.24),
}
JIN_KANN = {(50, "none", "none"): 0.75, (200, "none", "none"): 50.12} | {
    (size, source, condition): value
    for (size, condition), values in _TABLE_4.items()
    for source, value in zip(_SOURCES, values, strict=True)
}

# Dhar & Bisazza (2018), Table 1 and section 4: model, tokens, original, nonce, perplexity.
DHAR_BISAZZA = [
    ["unigram", "\u2013", "54.9", "54.5", "\u2013"],
    ["Italian", "10M", "80.7", "79.9", "55.6"],
    ["French + Italian", "80M + 8 \u00d7 10M", "82.4", "77.5", "69.9"],
    ["Italian, large", "80M", "88.2", "82.6", "\u2013"],
]
