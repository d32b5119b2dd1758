import { type Around, LETTERS, oneOf, WORD_END, WORD_START } from "./detector";

// Ten digits are as good an order number as a phone number. Only the words around them can tell which they are.
// Each list has a line for English, German, French, Spanish and Portuguese, Italian, Dutch, and Polish and Swedish.

const ENDING = `[${LETTERS}]{0,16}`;

const PHONE_WORDS = oneOf(`
  (?:tele|cell)?phones? tel ph mobile mob cell landline fax whats~?app sms call(?:back|ing)? ring te?xt(?:s|ed|ing)? dial(?:l?ed)? reach contact
    otp voicemail viber telegram facetime message~me buzz
  telefon${ENDING} handy(?:nummer)? mobil(?:funk)?(?:nummer)? festnetz${ENDING} natel (?:rück)?ruf(?:t|en|nummer)? (?:an|zurück)(?:ge)?rufen durchwahl erreich(?:en|bar)
  t[ée]l[ée]phone tél portable fixe gsm r?appele[rz] joindre joignable contacte[rz]
  tel[eé]fon[oe] tlfn?o? tfno m[oó]vil cel(?:ular)? fijo fone zap ll[aá]m(?:a|e|en|ar|ad)(?:me)? contact(?:o|ar|arme|en) telem[oó]vel lig(?:a|ue|uem|ar) contato
  cellulare recapito (?:ri)?chiam(?:a|ate|are|ar)(?:mi)? contatt(?:o|armi|atemi)
  telefoon(?:nummer)? mobiel(?:e)? (?:terug|op)?bel(?:len)? bereikbaar
  (?:za)?dzwo${ENDING} kom[oó]rk[ai] ringa`);

/** "My number", with nothing to say of what, is a phone number. */
const OWN_NUMBER = `${oneOf("my our her his meine? unsere mon notre mi mio meu mijn m[oó]j mitt")} (?:(?:new|neue|nouveau|nuevo|nuovo|nieuwe) )?${oneOf("number nummer num[eé]ro número numer")}`;

/** Things whose numbers staff must be able to read. */
const THINGS = oneOf(`
  order(?:s|ed)? bought purchased? invoice tracking shipment parcel ticket case item product part sku model serial ean isbn barcode booking reservation confirmation
    imei upc gtin awb waybill receipt claim quote batch licen[sc]e membership loyalty subscription contract
    policy coupon voucher rma po transaction txn ref reference psp~?reference
  bestell${ENDING} auftrag${ENDING} rechnung${ENDING} sendung${ENDING} artikel${ENDING} art(?=\\.) (?:kunden|serien|buchungs|paket)-?(?:nummer|nr) vorgang${ENDING} retoure${ENDING} vertrag${ENDING} gutschein${ENDING} referenz${ENDING}
  commande facture suivi colis r[ée]f[ée]rence réf article dossier réservation contrat
  pedido factura fatura seguimiento env[ií]o art[ií]culo producto reserva refer[eê]ncia encomenda localizador albar[aá]n incidencia
  ordine fattura spedizione articolo prodotto riferimento prenotazione pratica
  bestel(?:ling|nummer) (?:order|klant|factuur|kund)nummer factuur zending referentie
  zam[oó]wieni[ae] faktur[ay] przesy[lł]k[ai] beställning`);

const NUMBER_WORDS = oneOf("number no nr n[°ºo]? num nummer id code");
/** These are verbs too, or have phone numbers of their own, so they count only as in "refund id". */
const NUMBERED = `${oneOf("refund return payment customer account member error")} ${NUMBER_WORDS}|${oneOf("num[eé]ro número")} (?:de )?cliente?`;

const CUES = new RegExp(`${WORD_START}(?:(${THINGS}|${NUMBERED})|${PHONE_WORDS}|${OWN_NUMBER})${WORD_END}`, "gi");
const LINKS = oneOf("is was ist lautet est es è é le el il");
const NAMES_THING = new RegExp(
  `${WORD_START}(?:${THINGS}|${NUMBERED})(?:[ _.-]{0,2}${NUMBER_WORDS})?(?: ${LINKS})?[\\s.:#=*"'(]{0,5}$`,
  "i",
);
const PHONE_FOLLOWS = new RegExp(
  `^ (?:${LINKS} (?:my|meine?|mon|mi|il mio|mijn) |\\()(?:${PHONE_WORDS}|number|nummer)`,
  "i",
);
/** A full stop after a short word is taken for an abbreviation's. */
const EARLIER_SENTENCES = new RegExp(`^[^]*[${LETTERS}]{5}\\.\\s`);

/** The words just before a number call it an order's, a product's, a refund's or the like. */
export const isCalledReference = ({ before }: Around): boolean => NAMES_THING.test(before);

const REACHED_AT = new RegExp(
  `${WORD_START}(?:${oneOf("at al au unter onder (?:I['’]?m|me|us|am|are|him|her)~on")} $|(?:the|this|that|new|old|wrong|right|correct) number )`,
  "i",
);
const ANY_THING = new RegExp(`${WORD_START}(?:${THINGS}|${NUMBERED})${WORD_END}`, "i");

/** "I'm on", "avisen al", "the number is wrong": too little by itself, but enough for what could be dialled. */
export function isReachedAt({ before }: Around): boolean {
  const sentence = before.replace(EARLIER_SENTENCES, "");
  return REACHED_AT.test(sentence) && !ANY_THING.test(sentence);
}

/** Of the words in its sentence that say what a number is, the nearest speaks of phones. */
export function isCalledPhone({ before, after }: Around): boolean {
  if (PHONE_FOLLOWS.test(after)) return true;
  const nearest = [...before.replace(EARLIER_SENTENCES, "").matchAll(CUES)].at(-1);
  return nearest !== undefined && nearest[1] === undefined;
}
