"""Regular Spanish and Portuguese verbs and their endings.

A language model wrote these lists and rules, and no speaker has checked them. They leave out
stem changes and spelling changes, so they are easier than either language.
"""

SPANISH = """
hablar cantar bailar mirar tomar llamar llevar dejar pasar quedar esperar entrar trabajar tratar
ganar ayudar comprar usar cambiar terminar estudiar escuchar necesitar preguntar levantar olvidar
cocinar caminar limpiar lavar nadar pintar saltar viajar visitar cenar gritar guardar mandar firmar
bajar cortar cuidar dibujar llorar montar parar pesar quemar robar saludar tirar votar amar borrar
dudar fumar gastar juntar llenar matar notar odiar peinar regalar soplar tapar usurpar vigilar
comer beber correr vender deber temer aprender comprender responder meter barrer coser prometer
sorprender ofender esconder depender toser ceder cometer lamer tejer someter suspender exceder
vivir partir subir recibir decidir permitir sufrir unir discutir existir insistir asistir admitir
dividir cumplir ocurrir resistir aplaudir batir definir compartir consumir omitir persuadir pulir
""".split()

PORTUGUESE = """
falar cantar morar olhar tomar chamar levar deixar passar esperar entrar trabalhar tratar ganhar
ajudar comprar usar mudar terminar estudar escutar precisar perguntar levantar lembrar cozinhar
caminhar limpar lavar nadar pintar saltar viajar visitar jantar gritar guardar mandar assinar baixar
cortar cuidar desenhar chorar montar pesar queimar roubar tirar votar amar duvidar fumar gostar
juntar matar notar soprar tapar achar andar voltar fechar mostrar contar pensar tentar acabar
amarrar beijar quebrar sonhar zelar adorar curar durar formar gravar imitar jurar lutar marchar
ocupar provar
comer beber correr vender dever temer aprender compreender responder meter varrer coser prometer
surpreender ofender esconder depender bater ceder cometer lamber viver receber sofrer mexer entender
escrever morder resolver mover defender encher atender render
partir decidir permitir unir discutir existir insistir assistir admitir dividir cumprir resistir
aplaudir definir omitir persuadir garantir punir desistir invadir imprimir transmitir confundir
fundir
""".split()

PERSONS = ("1;SG", "2;SG", "3;SG", "1;PL", "2;PL", "3;PL")

# By tense: the six persons' endings of verbs in -ar, -er and -ir.
SPANISH_ENDINGS = {
    "IND;PRS": ("o as a amos áis an", "o es e emos éis en", "o es e imos ís en"),
    "IND;PST;IPFV": ("aba abas aba ábamos abais aban", *["ía ías ía íamos íais ían"] * 2),
    "IND;PST;PFV": ("é aste ó amos asteis aron", *["í iste ió imos isteis ieron"] * 2),
    "IND;FUT": tuple(f"{v}ré {v}rás {v}rá {v}remos {v}réis {v}rán" for v in "aei"),
    "SBJV;PRS": ("e es e emos éis en", *["a as a amos áis an"] * 2),
}
PORTUGUESE_ENDINGS = {
    "IND;PRS": ("o as a amos ais am", "o es e emos eis em", "o es e imos is em"),
    "IND;PST;IPFV": ("ava avas ava ávamos áveis avam", *["ia ias ia íamos íeis iam"] * 2),
    "IND;PST;PFV": (
        "ei aste ou amos astes aram",
        "i este eu emos estes eram",
        "i iste iu imos istes iram",
    ),
    "IND;FUT": tuple(f"{v}rei {v}rás {v}rá {v}remos {v}reis {v}rão" for v in "aei"),
    "SBJV;PRS": ("e es e emos eis em", *["a as a amos ais am"] * 2),
}


def conjugate(verbs: list[str], endings: dict[str, tuple[str, ...]]) -> list[tuple[str, str, str]]:
    """Lemma, form and tags of every cell."""
    return [
        (verb, verb[:-2] + ending, f"V;{tense};{person}")
        for verb in verbs
        for tense, classes in endings.items()
        for person, ending in zip(PERSONS, classes["aei".index(verb[-2])].split(), strict=True)
    ]
