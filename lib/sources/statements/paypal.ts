import { type FindColumn, type Layout, simplify } from "./layout";

/** In English, German, French, Spanish and Italian. A statement has a description where the download has a type. */
const HEADINGS = {
  date: ["Date", "Datum", "Fecha", "Data"],
  clock: ["Time", "Uhrzeit", "Heure", "Hora", "Ora", "Orario"],
  zone: ["Time Zone", "Zeitzone", "Fuseau horaire", "Zona horaria", "Fuso orario"],
  type: ["Type", "Typ", "Tipo", "Description", "Beschreibung", "Descripción", "Descrizione"],
  status: ["Status", "État", "Etat", "Estado", "Stato"],
  impact: [
    "Balance Impact",
    "Auswirkung auf Guthaben",
    "Impact sur le solde",
    "Repercusiones en el saldo",
    "Impatto sul saldo",
  ],
  currency: ["Currency", "Währung", "Devise", "Divisa", "Valuta"],
  gross: ["Gross", "Brutto", "Avant commission", "Brut", "Bruto", "Lordo", "Amount"],
  fee: ["Fee", "Entgelt", "Gebühr", "Commission", "Comisión", "Tarifa", "Tariffa"],
  net: ["Net", "Netto", "Neto"],
  balance: ["Balance", "Guthaben", "Solde", "Saldo"],
  id: ["Transaction ID", "Transaktionscode", "Numéro de transaction", "Id. de transacción", "Codice transazione"],
  payment: [
    "Reference Txn ID",
    "Zugehöriger Transaktionscode",
    "Numéro de la transaction de référence",
    "Id. de referencia de trans.",
    "Codice transazione di riferimento",
  ],
  invoice: ["Invoice Number", "Invoice ID", "Rechnungsnummer", "Identifiant de facture", "Id. de factura"],
  custom: ["Custom Number", "Numero personalizzato"],
};

// Each is tested against a simplified cell.
const REFUND =
  /^((payment)?refund|rück(zahlung|erstattung)|remboursement(depaiement)?|reembolso(del?pago)?|rimborso((di)?pagamento)?)$/;
const COMPLETED = /^(completed|abgeschlossen|terminé|effectué|completado|completat[ao])$/;
const NOT_PAID =
  /^(pending|denied|cancell?ed|ausstehend|abgelehnt|storniert|enattente|refusé|annulé|pendiente|denegado|cancelado|insospeso|negata|annullata)$/;
const SOUNDS_LIKE_REFUND = /refund|rückzahl|erstatt|rembours|reembols|rimbors/;
/** Purchases, withdrawals, conversions, fees, holds and chargebacks. */
const OTHER_DEBIT =
  /payment|zahlung|paiement|pago|pagamento|withdraw|abbuchung|retrait|virement|retirada|prelievo|trasferimento|conversi|umrechnung|fee|gebühr|frais|comisión|tariffa|hold|reserve|einbehalt|retenue|retención|blocco|chargeback|rückbuchung|authori[sz]ation/;

/** The activity download, and the monthly statement, which lists only what was booked. */
export function paypalLayout(find: FindColumn): Layout | undefined {
  const column = (name: keyof typeof HEADINGS): ReturnType<FindColumn> => find(...HEADINGS[name]);
  const [time, clock, zone, type] = [column("date"), column("clock"), column("zone"), column("type")];
  const [amount, currency, reference] = [column("gross"), column("currency"), column("id")];
  const [status, impact] = [column("status"), column("impact")];
  if (!time || !clock || !zone || !type || !amount || !currency || !(status || reference)) return undefined;
  return {
    format: status ? "PayPal activity download" : "PayPal monthly statement",
    type,
    kind(cells, minor) {
      // A positive refund is one that this account received.
      if (minor > 0 || /^(memo|mémo)$/.test(simplify(impact?.(cells)))) return "other";
      const name = simplify(type(cells));
      if (!REFUND.test(name)) return OTHER_DEBIT.test(name) && !SOUNDS_LIKE_REFUND.test(name) ? "other" : "unknown";
      const state = simplify(status?.(cells));
      if (!status || COMPLETED.test(state)) return "refund";
      return NOT_PAID.test(state) ? "other" : "unknown";
    },
    time,
    clock,
    zone,
    amount,
    currency,
    otherNumbers: [column("fee"), column("net"), column("balance")],
    reference,
    payments: [column("payment"), column("invoice")],
    actionId: column("custom"),
  };
}

/** The settlement (STL) and transaction detail (TRR) reports. Each row starts with a tag, and only `SB` holds data. */
export function paypalReportLayout(find: FindColumn): Layout | undefined {
  const [tag, type, direction] = [find("CH"), find("Transaction Event Code"), find("Transaction Debit or Credit")];
  const [amount, currency] = [find("Gross Transaction Amount"), find("Gross Transaction Currency")];
  const [completed, begun] = [find("Transaction Completion Date"), find("Transaction Initiation Date")];
  const [time, status] = [completed ?? begun, find("Transactional Status")];
  if (!tag || !type || !direction || !amount || !currency || !time) return undefined;
  return {
    format: status ? "PayPal transaction detail report" : "PayPal settlement report",
    isFrame: (cells) => /^(rh|fh|sh|ch|sf|sc|rf|rc|ff)$/.test(simplify(tag(cells))),
    type,
    kind(cells, minor) {
      const code = simplify(type(cells));
      if (code !== "t1107") return /^t(0\d|1\d|2[0-2])\d\d$/.test(code) ? "other" : "unknown";
      return minor <= 0 && (!status || simplify(status(cells)) === "s") ? "refund" : "other";
    },
    // A transaction that is still pending has no completion date.
    time: Object.assign((cells: Parameters<typeof time>[0]) => time(cells) || (begun?.(cells) ?? ""), time),
    amount,
    isDebit: (cells) => simplify(direction(cells)) === "dr",
    scale: "hundredths",
    currency,
    reference: find("Transaction ID"),
    payments: [find("PayPal Reference ID"), find("Invoice ID")],
    actionId: find("Custom Field"),
  };
}
