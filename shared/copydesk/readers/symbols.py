"""The Symbol font, which draws signs and Greek letters for the codes of other characters."""

# Adobe's Symbol encoding from 0x20, which office programs move to U+F020.
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x20)),
    **dict(enumerate("αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~", 0x61)),
    **dict(enumerate("€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA0)),
    **{0xD2: "®", 0xD3: "©", 0xD4: "™", 0xD6: "√", 0xD7: "·", 0xE2: "®", 0xE3: "©", 0xE4: "™", 0xE5: "∑"},
}


def symbol(character: str) -> str:
    return _SYMBOL.get(ord(character), _SYMBOL.get(ord(character) - 0xF000, character))
