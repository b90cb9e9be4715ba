"""The words with which people head a row of statistics. The lists are model-labelled."""

import re

from casas.fileio import fold_name

LONGEST_HEADING = 4
_WORDS = {
    "sum": r"(?:sub|grand)?tota(?:ls?|le|les|li|ux|al|lt|is)|sums?|overall|all|\w*summen?|\w*gesamt\w*|somme|somma"
    r"|suma|soma|som|summa|ensemble|razem|ogółem|celkem|součet|összesen|yhteensä|i alt|toplam|jumlah|итого?|всего"
    r"|сумма|разом|σ|∑|σύνολο|المجموع|\w*(?:合计|总计|总和|合計|総計|總計|합계|총계)",
    "mean": r"means?|averages?|avg|mittel(?:werte?)?|mw|durchschnitt\w*|schnitt|ø|⌀|moyennes?|moy|m[eé]dia|promedio"
    r"|gemiddelde?|medel(?:värde)?|gennemsnit|gjennomsnitt|keskiarvo|średnia|průměr|átlag|ortalama|среднее|المتوسط"
    r"|\w*(?:平均|均值|평균)\w*",
    "median": r"m[eé]diaa?n[ae]?|медиана|中位数|中央値|중앙값|50%",
    "lower quartile": r"q1|25%",
    "upper quartile": r"q3|75%",
    "minimum": r"m[ií]n(?:im\w+)?|lowest|мин(?:имум)?|最小\w*|최소\w*",
    "maximum": r"m[aá]x(?:im\w+)?|massimo|maks\w*|highest|макс(?:имум)?|最大\w*|최대\w*",
    "deviation": r"sd|st ?d(?: ?e?v)?|st dev|deviation|stabw|\w*abweichung|[ée]cart type|desv\w*|标准差|標準偏差",
    "variance": r"var|varian[cz][ea]?|方差|分散",
    "count": r"n|count|anzahl|nombre|effectif|recuento|aantal|количество|计数|件数",
}
_PATTERNS = {statistic: re.compile(rf"(?<!\S)(?:{words})(?!\S)") for statistic, words in _WORDS.items()}


def statistics_named(text: str) -> set[str]:
    words = fold_name(re.sub(r"[-.,:;*=()\[\]]", " ", text[:100]))
    if len(words.split()) > LONGEST_HEADING:
        return set()
    return {statistic for statistic, pattern in _PATTERNS.items() if pattern.search(words)}
