"""What `--language` knows: codes, casing, abbreviations and ordinals."""

import re

lazy from babel import Locale, localedata
lazy from babel.core import get_global

from wordstitch.errors import OptionError

DOTLESS_I = frozenset(["tr", "az", "crh", "gag", "tt"])
"""Languages in which the small letter of I is ı."""
_ORDINAL_CODES = "bs cs da de et eu fi fo gsw hr hu is lb lv nb nn no pl sk sl sr tr"
DOTTED_ORDINALS = frozenset(_ORDINAL_CODES.split())
"""Languages that write 14th as `14.`"""
_ELIDING_CODES = "an ca co fr frm fro fur it lij lmo nap oc pms rm sc scn vec wa"
ELIDING = frozenset(_ELIDING_CODES.split())
"""Languages that join an elided article or clitic to its host with an apostrophe."""
SMALL_OPENINGS = frozenset(["grc"])
"""Languages whose editions open a sentence with a small letter."""

# Only abbreviations that seldom end a sentence, and are no words: so not `etc.`, `usw.` or `им.`
_NORWEGIAN = "ca dvs ev evt fru hhv hr iflg inkl jf jfr kap kl pga"
_ABBREVIATIONS = {
    "bg": "акад бул вж доц напр проф св ул",
    "cs": "cca doc ing judr kap mgr mj mudr např phdr popř resp str sv tj tzn tzv ul",
    "da": "ca dvs evt fru hhv hr iflg inkl jf kap kl pga",
    "de": "abb abs allg anm aufl bd bspw bzgl ca dipl ehem einschl engl ev evtl exkl fr frl franz "
    "geb gebr gegr gem gest ggf griech hl hr hrsg ing inkl insb ital kap kath lat lt med mind mio "
    "mrd nr phil rd s sog tel zzgl",
    "el": "αγ αρ βλ δηλ δρ καθ κεφ πρβλ σελ",
    "en": "approx asst atty ca cmdr cpl det esp fr ft incl insp mt pvt supt",
    "es": "apdo aprox av avda cap dña dra excmo excma gral ilmo ing lic núm pág págs sres srta "
    "sta sto",
    "fi": "em esim huom ko ks ml mm nk ns os puh ts vrt",
    "fr": "av bd chap env éd fig mgr mlles mm mmes ste trad vol",
    "hr": "br dipl ing mr npr sv tj tzv ul",
    "hu": "dr id ifj ill kb ld özv pl ún vö",
    "it": "arch avv ca cav dott egr geom ing mons on pag rag sig sigg",
    "la": "ap cap cn lib mam sp ti",
    "nb": _NORWEGIAN,
    "nl": "bijv blz bv ca dhr drs ds evt incl ing ir jhr mevr mw resp zgn",
    "nn": _NORWEGIAN,
    "no": _NORWEGIAN,
    "pl": "al doc gen godz hab inż ks mgr np płk por św tj tzn tzw ul wg ww zob",
    "pt": "av cap dra eng exma exmo pág profa srta sta sto",
    "sk": "cca doc ing mgr napr resp str sv tj tzv ul",
    "sl": "dipl doc ga gl idr ing mag npr oz prim str sv št tj ul univ",
    "sv": "ca dvs fr hr inkl jfr kap kl resp",
    "tr": "alb av bkz bşk cad doç gen mah müh op org örn sn sok uzm yard yrd",
    "uk": "акад вул див доц напр пров проф св",
}
# These can be mistaken for no word of another language, so they hold without --language.
_EVERYWHERE = (
    "акад вул доц напр проф св тов ул βλ δηλ πρβλ डॉ प्रो bspw bzgl evtl ggf hrsg inkl zzgl"
)
_CODE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?", re.IGNORECASE)


def base_language(code: str | None) -> str:
    """`pt` of `pt_BR`."""
    return re.split("[-_]", code or "")[0].lower()


def abbreviation_pattern(language: str) -> str:
    """Matches the abbreviations without their stop, in small letters or capitalised."""
    listed = f"{_EVERYWHERE} {_ABBREVIATIONS.get(language, '')}".split()
    spellings = [*listed, *map(str.capitalize, listed), "ca", *["MM"] * (language == "fr")]
    return f"^(?:{'|'.join(spellings)})$"


def standard_code(code: str) -> str:
    """The code as the Unicode CLDR spells it: `de` for `deu`, `pt_BR` for `pt-br`."""
    english = Locale("en")
    if match := _CODE.fullmatch(code):
        base, script, region = (part or "" for part in match.groups())
        base, script, region = base.lower(), script.title(), region.upper()
        if not localedata.exists(base):
            base = base_language(get_global("language_aliases").get(base, base))
        if (
            (base in english.languages or localedata.exists(base))
            and (not script or script in english.scripts)
            and (not region or region in english.territories)
        ):
            return "_".join(filter(None, (base, script, region)))
    named = [key for key, name in english.languages.items() if name.lower() == code.lower()]
    remedy = f"Did you mean {named[0]}?" if named else "Give one such as de, tr or pt-BR."
    raise OptionError(
        f"--language {code!r} is no language code that is known. {remedy} A language "
        "without one is read by the general rules: leave the option out."
    )
