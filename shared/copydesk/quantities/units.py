"""The words that stand around a number: units, currencies, magnitudes and periods."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import format_compact_decimal, get_currency_name, get_decimal_symbol
from babel.units import format_unit

from copydesk.quantities.spelling import SCALES, tidy


class Unit(NamedTuple):
    dimension: str
    """Only figures of one dimension are comparable. Each currency is its own."""
    factor: float = 1.0
    system: str = ""
    """`imperial`, `binary` or `calendar`, where a conversion is not a mere shift of the decimal point."""
    per: str = ""


COUNT, PERCENT, TIMES, RANK = Unit(""), Unit("percent"), Unit("times"), Unit("rank")
CLOCK = Unit("clock")
DAY = 86_400
YEAR = Unit("time", 365 * DAY, "calendar")

# Spellings are comma-separated; a closing * takes a plural s. The first one is CLDR's name where it has one.
_UNITS: list[tuple[Unit, str]] = [
    (PERCENT, "percent,%,per cent,pct,pc,prozent,pour cent,por ciento,por cento,per cento,procent"),
    (
        Unit("points"),
        "percentage point*,percentage-point*,percent point*,% point*,pp,ppt*,p.p,prozentpunkte*",
    ),
    (Unit("points"), "points de pourcentage,puntos porcentuales,prozentpunkten"),
    (Unit("points", 0.01), "basis point*,bp,bps"),
    (TIMES, "times,x,×,fold,mal,fach,fois,veces,vezes,volte,keer,倍"),
    (Unit("time", 1e-9), "nanosecond*,ns"),
    (Unit("time", 1e-6), "microsecond*,μs,usec*"),
    (Unit("time", 1e-3), "millisecond*,ms,msec*,millis"),
    (Unit("time", 1), "second*,s,sec*"),
    (Unit("time", 60), "minute*,min*,m"),
    (Unit("time", 3600), "hour*,h,hr*"),
    (Unit("time", DAY), "day*,d"),
    (Unit("time", 7 * DAY), "week*,wk*"),
    (Unit("time", 14 * DAY), "fortnight*"),
    (Unit("time", 365 * DAY / 12, "calendar"), "month*,mo*"),
    (YEAR, "year*,yr*"),
    (Unit("time", 3650 * DAY, "calendar"), "decade*"),
    (Unit("time", 36500 * DAY, "calendar"), "centuries"),
    (Unit("data"), "byte*,B"),
    (Unit("data", 1 / 8), "bit*"),
    (Unit("data", 1 / 8, per="second"), "bps"),
    (Unit("length", 1e-9), "nanometer*,nanometre*,nm"),
    (Unit("length", 1e-6), "micrometer*,micrometre*,micron*,μm"),
    (Unit("length", 1e-3), "millimeter*,millimetre*,mm"),
    (Unit("length", 0.01), "centimeter*,centimetre*,cm"),
    (Unit("length"), "meter*,metre*,m"),
    (Unit("length", 1000), "kilometer*,kilometre*,km*"),
    (Unit("length", 1000, per="hour"), "kph,kmh"),
    (Unit("length", 0.0254, "imperial"), "inch,inches"),
    (Unit("length", 0.3048, "imperial"), "foot,feet,ft"),
    (Unit("length", 0.9144, "imperial"), "yard*,yd*"),
    (Unit("length", 1609.344, "imperial"), "mile*,mi"),
    (Unit("length", 1609.344, "imperial", "hour"), "mph"),
    (Unit("area"), "square meter*,square metre*,m^2,m2,sq m,sqm"),
    (Unit("area", 1e4), "hectare*,ha"),
    (Unit("area", 1e6), "square kilometer*,square kilometre*,km^2,km2,sq km"),
    (Unit("area", 0.09290304, "imperial"), "square feet,square foot,square-foot,sq ft,sqft,ft^2"),
    (Unit("area", 4046.8564224, "imperial"), "acre*"),
    (Unit("area", 2589988.110336, "imperial"), "square mile*,sq mi"),
    (Unit("mass", 1e-6), "microgram*,μg,mcg"),
    (Unit("mass", 1e-3), "milligram*,mg"),
    (Unit("mass"), "gram*,g"),
    (Unit("mass", 1000), "kilogram*,kg*,kilo*"),
    (Unit("mass", 1e6), "tonne*,ton*,metric ton*,t"),
    (Unit("mass", 28.349523125, "imperial"), "ounce*,oz"),
    (Unit("mass", 453.59237, "imperial"), "pound*,lb*"),
    (Unit("volume", 1e-3), "milliliter*,millilitre*,ml"),
    (Unit("volume"), "liter*,litre*,l"),
    (Unit("volume", 3.785411784, "imperial"), "gallon*,gal"),
    (Unit("celsius"), "celsius,°c,° c,degrees celsius,degrees c,degree*,°"),
    (Unit("fahrenheit"), "fahrenheit,°f,° f,degrees fahrenheit,degrees f,degree*,°"),
    (Unit("charge", 1e-3), "mah,milliamp-hour*,milliamp hour*"),
    (Unit("charge"), "Ah,amp-hour*,amp hour*"),
    (Unit("pressure"), "pascal*,Pa"),
    (Unit("pressure", 100), "hPa,mbar,millibar*"),
    (Unit("pressure", 1e3), "kilopascal*,kpa"),
    (Unit("pressure", 1e5), "bar"),
    (Unit("pressure", 1e6), "megapascal*,MPa"),
    (Unit("pressure", 6894.757, "imperial"), "psi"),
    (Unit("concentration", 1e-6), "ppm,parts per million"),
    (Unit("concentration", 1e-9), "ppb,parts per billion"),
    (Unit("loudness"), "decibel*,dB"),
    (Unit("energy", 1 / 3600), "joule*"),
    (Unit("energy", 1 / 3.6), "kilojoule*,kJ"),
    (Unit("power", 745.7, "imperial"), "horsepower,hp,bhp"),
    (Unit("", per="second"), "rps,qps,tps,fps,iops"),
    (Unit("", per="minute"), "rpm,qpm,tpm,bpm"),
    (Unit("USD", 0.01), "cent*,¢"),
    (Unit("EUR", 0.01), "cent*,euro cent*"),
    (Unit("GBP", 0.01), "pence"),
]
for _power, (_name, _binary) in enumerate(
    [("kilo", "kibi"), ("mega", "mebi"), ("giga", "gibi"), ("tera", "tebi"), ("peta", "pebi")], 1
):
    _letter, _size = _name[0].upper(), 1000.0**_power
    _UNITS += [
        (Unit("data", _size), f"{_name}byte*,{_letter}B,{_name[0]}B,{_name[0]}b,{_letter}Bs,{_letter}o"),
        (Unit("data", _size, per="second"), f"{_letter}Bps"),
        (Unit("data", _size / 8), f"{_name}bit*,{_letter}b,{_name[0]}bit*"),
        (Unit("data", _size / 8, per="second"), f"{_letter}bps,{_name[0]}bps"),
        (Unit("data", 1024.0**_power, "binary"), f"{_binary}byte*,{_name[0]}ib,{_letter}i"),
    ]
for _power, _name in enumerate(["", "kilo", "mega", "giga", "tera"]):
    _letter, _size = _name[:1].upper().replace("K", "k"), 1000.0**_power
    _UNITS += [
        (Unit("power", _size), f"{_name}watt*,{_letter}W"),
        (Unit("energy", _size), f"{_name}watt-hour*,{_name}watt hour*,{_letter.lower()}wh"),
        (Unit("frequency", _size), f"{_name}hertz,{_letter.lower()}hz"),
        (Unit("voltage", _size), f"{_name}volt*,{_letter}V"),
    ]

_CURRENCIES = {
    "USD": "$,US$,US $,dollar*,us dollar*,u.s. dollar*,us-dollar,ドル",
    "EUR": "€,euro*",
    "GBP": "£,pound*,pounds sterling,british pound*",
    "JPY": "¥,yen,japanese yen,円",
    "CNY": "¥,CN¥,RMB,yuan,renminbi,chinese yuan,元",
    "INR": "₹,Rs,Rs.,rupee*,indian rupee*",
    "KRW": "₩,korean won,원",
    "CHF": "franc*,swiss franc*,franken",
    "CAD": "C$,CA$,canadian dollar*",
    "AUD": "A$,AU$,australian dollar*",
    "NZD": "NZ$,new zealand dollar*",
    "HKD": "HK$,hong kong dollar*",
    "SGD": "S$,singapore dollar*",
    "BRL": "R$,reais",
    "MXN": "MX$,peso*",
    "RUB": "₽,ruble*,rouble*",
    "PLN": "zł,zloty*",
    "SEK": "kr,kronor",
    "NOK": "kr,kroner",
    "DKK": "kr,kroner",
    "ILS": "₪,shekel*",
    "TRY": "₺,lira",
    "ZAR": "rand",
    "AED": "dirham*",
    "SAR": "riyal*",
    "CZK": "Kč,koruna",
    "HUF": "forint*",
    "IDR": "Rp,rupiah",
    "THB": "฿,baht",
    "MYR": "ringgit",
    "VND": "₫,dong",
    "TWD": "NT$,taiwan dollar*",
    "NGN": "₦,naira",
    "UAH": "₴,hryvnia*",
    "BTC": "₿,bitcoin*",
}
_UNITS += [(Unit(code), f"{code},{names}") for code, names in _CURRENCIES.items()]
_UNITS += [(Unit(code), code.lower()) for code in ("USD", "EUR", "GBP")]
_SIGNS = [name for names in _CURRENCIES.values() for name in names.split(",") if not name.islower()]
CURRENCY_SIGN = "|".join(
    map(re.escape, sorted({*_CURRENCIES, *_SIGNS} - set("円元원") - {"ドル"}, key=len)[::-1])
)
"""A pattern for the currencies that stand before their number."""

_MAGNITUDES = {
    1e3: "k,thousands,tsd,tausend",
    1e5: "lakh*",
    1e6: "m,mn,mln,MM,millions,mio,millionen,millones,millón,milhões,milioni,miljoen",
    1e7: "crore*",
    1e9: "b,bn,bln,billions,mrd,milliarde,milliarden,milliard*,mil millones,miliardi,miljard",
    1e12: "T,tn,trn,trillions",
    **{float(value): word for word, value in SCALES.items() if value < 1000},
}
_PERIODS = {
    "second": "second,sec,s",
    "minute": "minute,min",
    "hour": "hour,hr,h",
    "day": "day,d",
    "week": "week,wk",
    "month": "month,mo,mth",
    "quarter": "quarter",
    "year": "year,yr,annum,y",
}
PERIOD_ADVERBS = {
    **dict.fromkeys(["monthly", "monatlich", "mensuel", "mensual", "月額"], "month"),
    **dict.fromkeys(["yearly", "annual", "annually", "jährlich", "annuel", "anual", "年額"], "year"),
    **{"hourly": "hour", "daily": "day", "weekly": "week", "quarterly": "quarter"},
}
_CLDR = {"time": "duration", "data": "digital", "length": "length", "mass": "mass", "volume": "volume"}
_TRANSLATED = {
    *("millisecond", "second", "minute", "hour", "day", "week", "month", "year", "byte", "kilobyte"),
    *("megabyte", "gigabyte", "terabyte", "meter", "kilometer", "gram", "kilogram", "tonne", "liter"),
}


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """English and one other language. A key with a capital is case-sensitive, as in `Gb` and `GB`."""

    units: dict[str, tuple[Unit, ...]]
    magnitudes: dict[str, float]
    periods: dict[str, str]
    decimal_comma: bool

    def unit(self, name: str) -> tuple[Unit, ...]:
        # A lone capital is a name, as in 5G or 3D, far more often than a unit.
        return self.units.get(name) or (
            self.units.get(name.lower(), ()) if len(name) > 1 or name == "X" else ()
        )

    def magnitude(self, name: str) -> float | None:
        return self.magnitudes.get(name) or self.magnitudes.get(name.lower())


def is_money(dimension: str) -> bool:
    return dimension in _CURRENCIES


@lru_cache(maxsize=32)
def vocabulary(language: str) -> Vocabulary:
    units: dict[str, tuple[Unit, ...]] = {}
    for unit, names in _UNITS:
        for name in _spellings(names):
            units[name] = tuple(dict.fromkeys((*units.get(name, ()), unit)))
    magnitudes = {word: float(value) for word, value in SCALES.items()}
    magnitudes |= {name: value for value, names in _MAGNITUDES.items() for name in _spellings(names)}
    periods = {name: period for period, names in _PERIODS.items() for name in _spellings(names)}
    if language == "en" or (locale := _locale(language)) is None:
        return Vocabulary(units, magnitudes, periods, decimal_comma=False)
    for count in (1, 2, 5):
        for unit, names in _UNITS:
            if (name := names.partition("*")[0]) in _TRANSLATED:
                word = _without_number(format_unit(count, f"{_CLDR[unit.dimension]}-{name}", locale=locale))
                for form in (word, f"{word}n"):  # German adds an n in the dative.
                    units.setdefault(form, (unit,))
                if name in _PERIODS:
                    periods[word] = name
        for code in _CURRENCIES:
            currency = get_currency_name(code, count, locale).lower()
            for form in (currency, currency.split()[0], currency.split()[-1]):
                units.setdefault(form, (Unit(code),))
        for value in (10**3, 10**6, 10**9, 10**12):
            for length in ("long", "short"):
                compact = format_compact_decimal(count * value, format_type=length, locale=locale)
                if re.match(rf"{count}\s\D", compact):
                    magnitudes[_without_number(compact)] = value
    return Vocabulary(units, magnitudes, periods, get_decimal_symbol(locale) == ",")


def _locale(language: str) -> Locale | None:
    try:
        return Locale.parse(language)
    except (UnknownLocaleError, ValueError):
        return None


@lru_cache(maxsize=64)
def language_code(language: str) -> str:
    """`de` for `de`, `de-CH` or `Swiss German`. English for a name that is not known."""
    name = language.strip().lower()
    if tag := re.fullmatch(r"([a-z]{2,3})(?:[-_].*)?", name):
        return tag[1]
    words = re.findall(r"\w+", name)
    return next((code for code, each in Locale("en").languages.items() if each.lower() in words), "en")


def _spellings(names: str) -> list[str]:
    return [
        name.rstrip("*") + end for name in names.split(",") for end in ("", "s")[: 1 + name.endswith("*")]
    ]


def _without_number(text: str) -> str:
    return re.sub(r"\d", "", tidy(text)).strip(" .").lower()
