"""Regular Slovak and Russian verbs of two classes, and their endings.

A language model wrote these lists and rules, and no speaker has checked them. They leave out the
other classes and all stem changes, so they are easier than either language.
"""

SLOVAK = """
volať hľadať čakať konať mrkať behať trhať trvať klesať padať sadať skladať chystať jednať dbať
ťahať sekať šepkať hojdať kmitať blikať cvakať ťukať štekať žmurkať pchať tľapkať hladkať chytať
hrať mrhať plytvať hltať klopkať cupkať frkať mykať strkať capkať
kopírovať pracovať ďakovať kupovať milovať maľovať cestovať študovať tancovať plánovať darovať
bojovať budovať opakovať sledovať venovať žalovať putovať riskovať kritizovať organizovať
telefonovať publikovať trénovať parkovať testovať diktovať existovať formovať informovať reagovať
zvyšovať znižovať kontrolovať hlasovať lyžovať rokovať sľubovať tipovať
""".split()

RUSSIAN = """
делать читать думать знать играть работать слушать мечтать бегать падать летать болтать бросать
качать копать кусать ломать мешать мигать моргать пугать решать ругать скучать спасать
сажать таскать топать трогать хватать хлопать чихать шагать кидать катать глотать дёргать
желать кивать обедать охать плавать прыгать путать пускать терзать толкать
рисовать рисковать паковать парковать диктовать атаковать торговать тосковать советовать
требовать пробовать следовать радовать целовать голосовать планировать копировать публиковать
критиковать организовать формировать информировать реагировать тренировать тестировать командовать
""".split()

CELLS = (
    *(f"V;PRS;{person};{number}" for number in ("SG", "PL") for person in "123"),
    *("V;PST;MASC;SG", "V;PST;FEM;SG", "V;PST;NEUT;SG", "V;PST;PL", "V;IMP;2;SG", "V;IMP;2;PL"),
)
# By the end of the infinitive: what takes its place in each of the cells.
SLOVAK_ENDINGS = {
    "ovať": "ujem uješ uje ujeme ujete ujú oval ovala ovalo ovali uj ujte",
    "ať": "ám áš á áme áte ajú al ala alo ali aj ajte",
}
RUSSIAN_ENDINGS = {
    "овать": "ую уешь ует уем уете уют овал овала овало овали уй уйте",
    "ать": "аю аешь ает аем аете ают ал ала ало али ай айте",
}


def conjugate(verbs: list[str], endings: dict[str, str]) -> list[tuple[str, str, str]]:
    """Lemma, form and tags of every cell."""
    rows = []
    for verb in verbs:
        infinitive = next(filter(verb.endswith, endings))
        forms = (verb.removesuffix(infinitive) + ending for ending in endings[infinitive].split())
        rows += [(verb, form, tags) for form, tags in zip(forms, CELLS, strict=True)]
    return rows
