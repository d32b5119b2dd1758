import { isCalledReference } from "./cues";
import { type Detector, LETTERS, oneOf, SPACES, WORD_END, WORD_START } from "./detector";

/** Each word in lower case, with a capital, or in capitals. The patterns cannot ignore case, since names show by it. */
const anyCase = (words: string): string =>
  oneOf(words.replace(/\S+/g, (word) => `[${word[0]}${word[0]?.toUpperCase()}]${word.slice(1)} ${word.toUpperCase()}`));

const S = `[${SPACES}]`;
const COMMA = `(?:,?\\s{1,2}|,)`;
const CAPITAL = "[A-Z\\u00c0-\\u00de\\u0141\\u015a\\u017b]";
const REST = `[${LETTERS}'’.-]{0,24}`;

/** Words that show a sentence going on, where a street's or a town's name would stand. */
const PROSE = anyCase(`
  the a an for and or of on to in at by is was it my your from with but not please thanks more this that order item
  minute minutes min hour hours day days week weeks mile miles inch hard flash usb gb tb ssd disk state wheel one
  und ist bitte nicht et est pour dans par svp y es por para desde hace e è per da en op`);
const WORD = `(?!${PROSE}${WORD_END})[${LETTERS}]${REST}`;
const NAME = `(?!${PROSE}${WORD_END})${CAPITAL}${REST}`;
const HOUSE = `\\d{1,5}[A-Za-z]?(?:[/-](?:\\d{1,4}|[A-Za-z])){0,3}${WORD_END}`;
const HOUSE_FIRST = `(?<![\\w$€£#.-])${HOUSE}`;

// English: 14 Elm Close, Flat 2, Leeds LS1 4AB

const STREETS = "street st avenue ave road rd boulevard blvd lane ln crescent parkway pkwy highway hwy mews";
/** Everyday words too, so they need a capital or a postcode. */
const MAYBE_STREETS = `drive dr court ct place pl way terrace circle square close gardens grove row trail parade walk hill
  rise view green park loop plaza approach wharf quay yard croft meadow ridge crossing alley pike turnpike esplanade wynd
  brae villas cottages vale chase cir ter trl`;
const FLAT = `(?:${anyCase("suite ste apt apartment unit flat")}\\.?${S}?#?|#${S}?)(?:\\d[\\w-]{0,5}|[A-Z]\\d{0,4})${WORD_END}`;
const BRITISH_CODE = `[A-Za-z]{1,2}\\d[A-Za-z\\d]?${S}?\\d[A-Za-z]{2}`;
/** In capitals and with its gap, it needs no street to be known. */
const SURE_BRITISH_CODE = `[A-PR-UWYZ][A-HK-Y]?\\d[A-Z\\d]?${S}\\d[ABD-HJLNP-UW-Z]{2}`;
const CANADIAN_CODE = `[A-Za-z]\\d[A-Za-z]${S}?\\d[A-Za-z]\\d`;
const IRISH_CODE = `[A-Z]\\d[\\dW]${S}?[A-Z][A-Z\\d]{3}`;
const ZIP = "\\d{5}(?:-\\d{4})?";
const POSTCODE = `(?:(?:[A-Z]{2}${COMMA})?(?:${ZIP}|${CANADIAN_CODE})|${BRITISH_CODE}|(?:\\d\\d?${COMMA})?${IRISH_CODE}|(?:NSW|VIC|QLD|WA|SA|TAS|ACT|NT) \\d{4})${WORD_END}`;
const THEN_FLAT = `(?:${S}(?:[NS][EW]?|[EW])${WORD_END})?(?:\\.?${COMMA}${FLAT})?`;
const THEN_TOWN = `\\.?(?:${COMMA}${WORD}){0,6}?${COMMA}${POSTCODE}`;
/** With no postcode, a town and its county show only by their capitals. */
const THEN_PLACE = `(?:(?:\\.?,${S}|${S}(?:(?:in|à|en|a|te)${S})?)(?!I${WORD_END})${NAME}(?<!\\.)){0,4}`;
const ORDINAL = "\\d{1,3}(?:st|nd|rd|th|ST|ND|RD|TH)";
const capitalised = (words: string): string => anyCase(words).replace(/\[.(.)\]/g, "$1");

const ENGLISH = [
  `(?:(?:${WORD}|${ORDINAL})${S}){1,3}${anyCase(`${STREETS} ${MAYBE_STREETS}`)}${THEN_FLAT}${THEN_TOWN}`,
  `(?:(?:${NAME}|${ORDINAL})${S}){1,4}${capitalised(`${STREETS} ${MAYBE_STREETS}`)}${WORD_END}${THEN_FLAT}(?:${THEN_TOWN}|${THEN_PLACE})`,
  `(?:(?:${WORD}|${ORDINAL})${S}){1,2}${anyCase(STREETS)}${WORD_END}${THEN_FLAT}${THEN_PLACE}`,
  `${anyCase("broadway")}${WORD_END}${THEN_FLAT}(?:${THEN_TOWN})?`,
];
const BOX = `${anyCase("p")}\\.? ?${anyCase("o")}\\.? ${anyCase("box")} \\d{1,6}${WORD_END}`;

// The continent puts the postcode before the town: 75017 Paris, 1017 GB Amsterdam, 1200-195 Lisboa

const CODE = `(?:\\d{4}${S}?[A-Z]{2}|\\d{4}[a-z]{2}|\\d{4}-\\d{3}|\\d\\d-\\d{3}|\\d{3} \\d\\d|(?:[A-Z]{1,2}-)?\\d{4,5})`;
const TOWN = `${WORD}(?:${S}(?:en|sur)${S}${WORD}|${S}(?:(?:am|an der|im|de|del|sur|di)${S})?${NAME}){0,2}(?<!\\.)(?: \\([A-Z]{2}\\))?`;
const BUILDING = `${COMMA}${anyCase("bât bat bâtiment appt apt étage esc piso planta puerta scala int piano top whg")}\\.?${S}[A-Z\\d]{1,4}${WORD_END}`;
const FLOOR = `(?:${COMMA}\\d{1,2}\\.?[ºª°](?:${S}?(?:[A-Z]|\\d[ºª]?|[Ii]zq(?:da)?|[Dd]cha|[Ee]sq|[Dd]to)${WORD_END})?)?(?:${BUILDING}){0,3}`;
const CODE_AND_TOWN = `(?:${COMMA}| - | in | à )${CODE}${S}${TOWN}`;
const THEN_CODE = `${FLOOR}(?:${CODE_AND_TOWN}|${THEN_PLACE})`;
const PARTICLES = `(?:${anyCase("van de du des la le les del los las el da das do dos di dei della delle degli")}${S}){0,2}(?:[dlDL]['’])?`;
const NUMBERED = `,?${S}(?:[Nn]\\.?[º°o]?\\.?${S}?)?${HOUSE}`;

const FRENCH = "rue avenue av boulevard bd impasse allée allee chemin quai lotissement";
const MAYBE_FRENCH = "place route cours square passage";
const SOUTHERN =
  "calle c/ avenida avda av\\. paseo carrer carretera rua travessa viale piazza piazzale vicolo ul ulica aleja";
const MAYBE_SOUTHERN = "via corso largo strada plaza camino rambla ronda laan praça rue avenue";
/** "Sent via DHL 3 days ago" */
const CARRIERS = anyCase("dhl ups usps fedex dpd gls paypal stripe klarna visa amazon email sms whatsapp");
const ENDINGS = "straße strasse str gasse allee straat laan gracht plein gatan vägen gade vej";
const MAYBE_ENDINGS = "weg platz ring damm ufer markt kade singel dijk";

const BEFORE_NAME = `${capitalised("van alte neue große kleine oude nieuwe lange korte")}${S}(?:de[rn]?${S})?`;
const wordsOf = (word: string): string => `${PARTICLES}${word}(?:${S}${PARTICLES}${word}){0,3}`;
const compound = (endings: string): string =>
  `(?:${BEFORE_NAME})?[${LETTERS}-]{2,30}${anyCase(endings)}(?:\\.?${S}|(?<=[Rr])\\.)${HOUSE}`;

const CONTINENTAL = [
  `${anyCase(SOUTHERN)}\\.?${S}?(?<![${LETTERS}])${wordsOf(WORD)}${NUMBERED}${THEN_CODE}`,
  `${anyCase(MAYBE_SOUTHERN)}${S}(?!${CARRIERS})(?:${wordsOf(NAME)}${NUMBERED}${THEN_CODE}|${wordsOf(WORD)}${NUMBERED}${CODE_AND_TOWN})`,
  `(?:${compound(ENDINGS)}|${NAME}${S}${capitalised("straße strasse str allee gasse weg platz")}\\.?${S}${HOUSE})${THEN_CODE}`,
  `${compound(MAYBE_ENDINGS)}${CODE_AND_TOWN}`,
  // "Ehering 585" and "Sitzplatz 14" are no streets, but few other words end like these.
  `${CAPITAL}${compound("weg damm ufer kade singel dijk")}${THEN_PLACE}`,
];
const FRENCH_STREET =
  `(?:${S}(?:bis|ter))?,?${S}(?:${anyCase(FRENCH)}\\.?${S}(?:${wordsOf(WORD)}${FLOOR}${CODE_AND_TOWN}|${PARTICLES}${WORD}(?:${S}${PARTICLES}${NAME}){0,3}(?<!\\.)(?:${THEN_TOWN}|${THEN_PLACE}))` +
  `|${anyCase(MAYBE_FRENCH)}${S}(?:${wordsOf(WORD)}${FLOOR}${CODE_AND_TOWN}|${wordsOf(NAME)}(?<!\\.)${THEN_PLACE}))`;
/** A street of any name shows by what follows it: Am Mühlbach 3, 79114 Freiburg */
const ANY_STREET = `(?:${capitalised("am an im in auf zum zur unter hinter vor bei beim alte neue")}${S}(?:de[rmn]${S})?)?${NAME}${S}\\d{1,3}[a-z]?,?${S}(?:\\d{5}|\\d{4}${S}?[A-Z]{2})${S}(?=${CAPITAL})${TOWN}`;
/** The same in Britain, where the postcode comes last: 7 The Green, Little Snoring NR21 0AA */
const ANY_BRITISH_STREET = `${HOUSE_FIRST},?(?:${COMMA}(?:[Tt]he|on|upon|${WORD})){1,7}?${COMMA}${BRITISH_CODE}${WORD_END}`;

const address = (hint: string, pattern: string, flags = "g"): Detector => ({
  dataClass: "address",
  needs: "number",
  hint: new RegExp(hint, "i"),
  pattern: new RegExp(pattern, flags),
});

const CODE_WORDS = oneOf("post~?code postal~code zip(?:~?code)? plz postleitzahl code~postal c[oó]digo~postal");
const STATES = oneOf(
  `A[KLRZ] C[AOT] D[CE] FL GA HI I[ADLN] K[SY] LA M[ADEINOST] N[CDEHJMVY] O[HKR] PA RI S[CD] T[NX] UT V[AT] W[AIVY]`,
);

/** After these words, any name with a house number is a street: "la dirección es Gran Vía 18". */
const ADDRESS_WORDS = anyCase("address adresse anschrift dirección direccion indirizzo adres morada endereço adress");
const HOME_WORDS = oneOf(
  "live~at living~at moved~to wohne~(?:in~der|im|am) habite~au vivo~en abito~in woon~op moro~n[ao]",
);
const IS = oneOf("is ist lautet est es è é är");
const INTRODUCED = `(?:${ADDRESS_WORDS}(?:${S}?:|${S}${IS}:?)|${HOME_WORDS})\\s{1,3}`;
const SOME_NAME = `${NAME}(?:${S}${PARTICLES}${NAME}){0,3}(?<!\\.)`;
const NAMED_STREET = `(?:${HOUSE},?${S}${SOME_NAME}|${SOME_NAME}${NUMBERED})(?:${FLOOR}${CODE_AND_TOWN}|${THEN_FLAT}(?:${THEN_TOWN}|${THEN_PLACE}))`;

/** One of these comes within five words of a house number. Looking for it first spares most numbers the slow patterns. */
const AFTER_HOUSE = `${STREETS} ${MAYBE_STREETS} ${FRENCH} ${MAYBE_FRENCH} broadway`;
const SOON = ",?\\s(?:\\S{1,25}\\s){0,4}";

/** For hints, in place of `\b`, which would miss an address in Markdown's `_italics_`. */
const [BEGINS, ENDS] = ["(?<![a-z\\d])", "(?![a-z\\d])"];

export const ADDRESSES: readonly Detector[] = [
  address(
    `\\d[a-z]?${SOON}${oneOf(AFTER_HOUSE)}${ENDS}`,
    `(?:${WORD_START}${FLAT}${COMMA}(?:${SOME_NAME},${S})?)?${HOUSE_FIRST}(?=,?${S}\\d{0,3}[${LETTERS}])(?=${SOON}${anyCase(AFTER_HOUSE)})(?:${FRENCH_STREET}|${S}(?:${ENGLISH.join("|")}))`,
  ),
  address(
    `${BEGINS}${oneOf(`${SOUTHERN} ${MAYBE_SOUTHERN}`)}(?:\\b|(?<=[/.]))\\D{2,120}\\d|\\d(?<=${oneOf(`${ENDINGS} ${MAYBE_ENDINGS}`)}\\.?\\s?\\d)`,
    `(?<![${LETTERS}\\d-])(?=[${LETTERS}]\\D{1,80}\\d)(?:${CONTINENTAL.join("|")})`,
  ),
  address(
    `${oneOf("dress?e? schrift direcci[oó]n indirizzo morada endereço")}(?: ?:| ${IS}:?\\s)|${HOME_WORDS}`,
    `(${INTRODUCED})${NAMED_STREET}`,
  ),
  {
    ...address("\\d[a-z]?,?\\s\\d{4}(?:\\d|\\s?[a-z]{2})\\s", `${WORD_START}${ANY_STREET}`),
    confirm: (street) => !isCalledReference({ before: street.replace(/\d.*/, ""), after: "" }),
  },
  {
    ...address(
      `\\d(?<=${BEGINS}[a-z]{1,2}\\d)[a-z\\d]?\\s?\\d[a-z]{2}${ENDS}`,
      `${ANY_BRITISH_STREET}|${WORD_START}(?:${NAME}(?:${S}${NAME}){0,2},${S}){0,3}(?:${NAME}${COMMA}){0,2}${SURE_BRITISH_CODE}${WORD_END}`,
    ),
    confirm: (street, around) =>
      !/(?:\d(?:st|nd|rd|th)|\d[gtmGTM][bB]|\d[apAP][mM])$/.test(street) && !isCalledReference(around),
  },
  address(
    "\\d(?<=(?:suite|apt\\.?|apartment|box) \\d)",
    `\\b(?:${BOX}|(?:Suite|Apt\\.?|Apartment) \\d{1,5}[A-Z]?\\b)(?:${THEN_TOWN})?`,
  ),
  address(", [a-z]{2},? \\d{5}", `${WORD_START}(?:${NAME}${S})?${NAME}, ${STATES},? ${ZIP}${WORD_END}`),
  {
    ...address(
      CODE_WORDS,
      `\\b(${CODE_WORDS}(?:,? (?:is|ist|est|es|it['’]?s|should be|lautet|to))?[:*\\s]{1,5})(?:${BRITISH_CODE}|${CANADIAN_CODE}|${ZIP}|\\d{4}(?: ?(?!${PROSE})[a-z]{2}|-\\d{3})?)${WORD_END}(?:,? (?:huisnummer|house (?:number|no\\.?)) ${HOUSE})?`,
      "gi",
    ),
    needs: "digit",
  },
];
