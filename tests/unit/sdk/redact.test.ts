import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markedClasses, redact, redactText, stripSecrets, uncoverContact } from "@/sdk/src/redact";
import { CHARACTERS } from "@/sdk/src/redact/detector";
import { PERSONAL_DETECTORS } from "@/sdk/src/redact/personal";
import { SECRET_DETECTORS } from "@/sdk/src/redact/secrets";
import { isPlain } from "@/sdk/src/redact/text";
import { scoreMasking } from "../../support/masking";

const GONE = "[removed credential]";
const shown = (value, fields?) => redact(value, "input", fields).shown;
const digest = (secret) => createHash("sha256").update(secret).digest("hex").slice(0, 16);
const strip = (value, fields?) => stripSecrets(value, "input", fields, digest);

describe("by name", () => {
  test.each([
    "password",
    "newPassword",
    "PASSWORD",
    "client_secret",
    "X-Api-Key",
    "APIKey",
    "accessToken",
    "Set-Cookie",
    "AWS_SECRET_ACCESS_KEY",
    "http.headers.authorization",
    "http.request.cookies.sid",
    "password2",
  ])("%s is a credential", (name) => {
    expect(redact({ a: [{ [name]: "x" }] }, "input").whole).toEqual({ a: [{ [name]: GONE }] });
  });

  test("personal data is masked for members and kept for evidence", () => {
    const value = {
      phoneNumber: 5550100,
      dob: "1990-01-02",
      allergies: ["nuts"],
      address: { city: "Austin" },
      "user.address.city": "Austin",
    };
    expect(redact(value, "output")).toEqual({
      whole: value,
      shown: {
        phoneNumber: "[masked phone]",
        dob: "[masked birth_date]",
        allergies: ["[masked health]"],
        address: { city: "[masked address]" },
        "user.address.city": "[masked address]",
      },
    });
  });

  test("some names need their value, or their parent, to say what they hold", () => {
    const shipping = { line1: "Rose Cottage", city: "Leeds", country: "GB", method: "express" };
    const harmless = { airport: { city: "Leeds" }, engraving: { line1: "For Kim" }, contact: "chat", cell: "B2" };
    expect(
      shown({ a: { contact: "4155550123", whatsapp: 447700900123 }, shipping, "billing.city": "York", ...harmless }),
    ).toEqual({
      a: { contact: "[masked phone]", whatsapp: "[masked phone]" },
      shipping: { ...shipping, line1: "[masked address]", city: "[masked address]" },
      "billing.city": "[masked address]",
      ...harmless,
    });
  });

  test("a provider's reference that passes for a card number is kept, and a card's is not", () => {
    const number = "4242424242424242";
    const references = {
      id: number,
      pspReference: number,
      refund: { id: Number(number) },
      note: `Refund reference: ${number}`,
    };
    expect([strip(references), shown(references)]).toEqual([references, references]);
    const cards = {
      card: { id: number },
      payment_method_id: number,
      number,
      id: "4242 4242 4242 4242",
      note: `Refund ${number}`,
    };
    expect(JSON.stringify(redact(cards, "input"))).not.toContain("4242");
  });

  test("JSON inside a string is cleaned, however often it was quoted, and when cut short", () => {
    const quoted = (password) => JSON.stringify({ body: JSON.stringify({ password }) });
    expect(shown({ request: quoted("x") })).toEqual({ request: quoted(GONE) });
    expect(shown(`Sent ${quoted("a b")}`)).toBe(`Sent ${quoted(GONE)}`);
    expect(shown('{"user":"u","password":"hunter two')).toBe(`{"user":"u","password":"${GONE}`);
  });

  test("ids, amounts, dates, hashes and look-alike names are left as the very same object", () => {
    const value = {
      payment_id: "pi_3Nq8xK2eZvKYlo2C",
      order_id: "#W2378156",
      idempotency_key: "dk_9f86d081884c7d65",
      credential_id: "key-v2",
      input_tokens: 812,
      next_page_token: "abc",
      name: "Hard Drive",
      email_id: "m_1",
      send_email: true,
      email: { subject: "Hi" },
      at: "2026-07-15T09:00:00.000+02:00",
      ms: 1784106000000,
      total: "$3,131.10",
      change: "+1234567.89",
      item_id: "4983901480",
      uuid: "42424242-4242-4242-8242-424242424242",
      tracking: "4242424242424241",
      hash: `sha256:${"ab12".repeat(16)}`,
      note: "Basic economy, 2 USB Flash Drive, 3 bags on the road. Order 112-4567890-1234567. My password is wrong.",
    };
    const redacted = redact(value, "input");
    expect(redacted.shown).toEqual(value);
    expect(redacted.shown === value && redacted.whole === value).toBe(true);
  });
});

describe("in text", () => {
  test.each([
    ["Invalid API Key provided: sk_test_abcd1234efgh", `Invalid API Key provided: ${GONE}`],
    [
      "GET https://u:p@ss@db.example.com/x?access_token=abc&page=2",
      `GET https://${GONE}@db.example.com/x?access_token=${GONE}&page=2`,
    ],
    ["Authorization: Bearer abcdefgh\nAccept: */*", `Authorization: ${GONE}\nAccept: */*`],
    ["Cookie: a=1; b=2\nHost: h", `Cookie: ${GONE}\nHost: h`],
    ["sent Bearer a1b2c3d4e5", `sent Bearer ${GONE}`],
    ["{'api_key': 'a b', 'n': 1}", `{'api_key': '${GONE}', 'n': 1}`],
    ["DB_PASSWORD=hunter2 ./run", `DB_PASSWORD=${GONE} ./run`],
    ["password=[hunter]2, ok", `password=${GONE}, ok`],
    ["password: correct horse battery staple\nuser: kim", `password: ${GONE}\nuser: kim`],
    ["passphrase=salt and pepper user=kim", `passphrase=${GONE} user=kim`],
    ["My password is Blue horse 9 and it fails", `My password is ${GONE} and it fails`],
    ["the passphrase is correct horse battery staple", `the passphrase is ${GONE}`],
    ["4242\u00a04242\u00a04242\u00a04242", "[removed card]"],
    ["run --password hunter2 --force", `run --password ${GONE} --force`],
    ["my password is hunter2", `my password is ${GONE}`],
    ["eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln expired", `${GONE} expired`],
    ["-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- ok", `${GONE} ok`],
    ["4242 4242 4242 4242, 3782-822463-10005", "[removed card], [removed card]"],
    ["No.4242424242424242 2026-4242424242424242", "No.[removed card] 2026-[removed card]"],
    ["<thinking>\nhm\n</thinking>Yes. <think>cut off", "[removed reasoning]Yes. [removed reasoning]"],
  ])("%j is in no layer", (text, cleaned) => {
    expect(redactText(text)).toEqual({ shown: cleaned, whole: cleaned });
  });

  test.each([
    ["Write to 'o'brien+x@mail.example.com'.", "Write to '[masked email]'."],
    ["/users?q=zoë%40example.com", "/users?q=[masked email]"],
    ["+44 20 7946 0958 or (415) 555-0132 or 020 7946 0958", "[masked phone] or [masked phone] or [masked phone]"],
    ["my phone number is 4155550132", "my phone number is [masked phone]"],
    ["Ship to 101 Elm Street, Suite 5, Austin, TX 78701 please", "Ship to [masked address] please"],
    ["Kim (DOB: April 12, 1997), born on 1990-01-02", "Kim (DOB: [masked birth_date]), born on [masked birth_date]"],
    ["Musterstraße 12", "[masked address]"],
    ["Tel: 4155550123", "Tel: [masked phone]"],
    ["my number is 4155550123", "my number is [masked phone]"],
    ["(415)5550123", "[masked phone]"],
    ["Ring me on 07700900123", "Ring me on [masked phone]"],
    ["Telefon 030/12345678", "Telefon [masked phone]"],
    ["Mi teléfono es 612 34 56 78", "Mi teléfono es [masked phone]"],
    ["123 main st, austin tx 78701", "[masked address]"],
    ["123 MAIN STREET", "[masked address]"],
    ["14 Elm Close, Leeds LS1 4AB", "[masked address]"],
    ["12 rue des Lilas", "[masked address]"],
    ["10 Downing Street\nLondon\nSW1A 2AA, order 10492", "[masked address], order 10492"],
    ["gb82west12345698765432", "[masked bank]"],
    ["GB82\u00a0WEST\u00a01234\u00a05698\u00a07654\u00a032", "[masked bank]"],
    ["BE68 5390 0754 7034 BIC GKCCBEBB", "[masked bank] BIC GKCCBEBB"],
    ["GB82 WEST 1234 5698 7654 32, 078-05-1120", "[masked bank], [masked national_id]"],
  ])("%j is masked", (text, masked) => {
    expect(redactText(text)).toEqual({ shown: masked, whole: text });
  });

  test("keys are text too, and none is lost", () => {
    expect(shown({ "a@example.com": 1, "b@example.com": 2 })).toEqual({ "[masked email]": 1, "[masked email] 2": 2 });
  });

  test("what PostgreSQL refuses is spelled out, and long text is cut between characters after it was searched", () => {
    expect(redactText("a\0b\ud800").shown).toBe("a\\u0000b\\ud800");
    const found = { classes: new Set(), emails: new Set() };
    const text = `${"😀".repeat(5000)} Late@Example.com`;
    const { shown, whole } = redactText(text, found);
    expect([whole, [...found.emails], [...found.classes]]).toEqual([text, ["late@example.com"], ["email"]]);
    expect(shown).toMatch(/^(😀)+… \[cut at 16 KB\]$/u);
    expect(Buffer.byteLength(shown)).toBeLessThanOrEqual(16 * 1024);
  });
});

test("no part of a value shows where a long text is cut, wherever it falls", () => {
  for (let shift = 0; shift < 40; shift++) {
    const { shown } = redactText("x".repeat(shift) + " Call +1 415 555 0132 at 9 Birch Close.".repeat(600));
    expect(shown.replace("16 KB", "")).not.toMatch(/\d|Birch/);
  }
});

// Tune on the first half only. The other's misses stay unread, so that its figure means something.
test("the labelled sentences give the figures in the manual", () => {
  const manual = readFileSync("docs/redaction.md", "utf8");
  for (const half of ["tuning", "unseen"]) {
    const { personal, missed, harmless, wronglyMasked } = scoreMasking(half);
    const share = ({ length }, all) => `${length} of ${all} (${((100 * length) / all).toFixed(1)}%)`;
    expect(manual).toContain(`${half}.txt\` | ${share(missed, personal)} | ${share(wronglyMasked, harmless)} |`);
  }
});

describe("by rule", () => {
  test("rules pass through arrays and JSON strings", () => {
    const fields = { "input.items.note": "mask", "input.body.sig": "credential", "input.thought": "drop" };
    expect(shown({ items: [{ note: "n", sku: 1 }], body: '{"sig":"s"}', thought: "t" }, fields)).toEqual({
      items: [{ note: "[masked field]", sku: 1 }],
      body: `{"sig":"${GONE}"}`,
      thought: "[removed dropped]",
    });
  });

  test("show uncovers personal data and never a secret", () => {
    const fields = {
      "input.email": "show",
      "input.address.country": "show",
      "input.token": "show",
      "input.note": "show",
    };
    const value = {
      email: "a@example.com",
      address: { zip: "1", country: "US" },
      token: "t",
      note: "sk_live_abcd1234",
    };
    expect(shown(value, fields)).toEqual({
      ...value,
      address: { zip: "[masked address]", country: "US" },
      token: GONE,
      note: GONE,
    });
  });

  test("the contact grant uncovers contact details alone", () => {
    const whole = { email: "a@example.com", text: "Call +1 415 555 0132", dob: "1990", note: "b@example.com" };
    const seen = uncoverContact(whole, "input", { "input.note": "mask" });
    expect(seen).toEqual({ ...whole, dob: "[masked birth_date]", note: "[masked field]" });
    expect(markedClasses(seen)).toEqual(["birth_date", "field"]);
  });

  test("a __proto__ key stays data", () => {
    const value = JSON.parse('{"__proto__":{"password":"x"}}');
    expect(JSON.stringify(shown(value))).toBe(`{"__proto__":{"password":"${GONE}"}}`);
  });
});

describe("on the wire", () => {
  test("a stripped secret still tells inputs apart, and the server stores no digest of it", () => {
    const [one, two] = ["a", "b"].map((password) =>
      strip({ password, url: `/?token=${password}`, email: "a@example.com" }),
    );
    expect([one.password === two.password, one.url === two.url]).toEqual([false, false]);
    expect(redact(one, "input").whole).toEqual({ password: GONE, url: `/?token=${GONE}`, email: "a@example.com" });
  });

  test("a mark typed into an input cannot pass for the secret it stands for", () => {
    const sent = strip({ text: "use sk_live_abcd1234" });
    expect(strip(sent)).not.toEqual(sent);
  });

  test("a tool's own data is not taken for a model's reasoning block", () => {
    expect(strip({ type: "reasoning", amount: 5 })).toEqual({ type: "reasoning", amount: 5 });
    expect(shown([{ type: "reasoning", summary: [{ text: "hm" }] }])).toEqual([
      { type: "reasoning", summary: "[removed reasoning]" },
    ]);
  });
});

test("a secret survives no nesting, and redacting twice changes nothing more", () => {
  const wrap = fc.constantFrom(
    (x) => [x],
    (x) => ({ inner: x }),
    (x) => JSON.stringify(x),
    (x) => `Error: ${JSON.stringify(x)}`,
  );
  const secret = fc.constantFrom({ password: "S3CRET" }, "Bearer S3CRET99", "https://u:S3CRET@h/", "api_key=S3CRET");
  const property = fc.property(secret, fc.array(wrap, { maxLength: 3 }), fc.jsonValue(), (planted, wraps, noise) => {
    const value = [noise, wraps.reduce((inner, outer) => outer(inner), planted)];
    const once = redact(value, "input");
    expect(JSON.stringify([once, strip(value)])).not.toContain("S3CRET");
    expect(shown(once.shown)).toEqual(once.shown);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test("a name that is repeated inside a JSON string hides no earlier value", () => {
  const body = '{"password":"hunter2", "password":"", "to":"mia@example.com", "to":"x"}';
  expect(redact({ body }, "input").whole).toEqual({ body: '{"password":"","to":"x"}' });
  const spaced = { body: '{ "a": "say \\"b\\": 1" }' };
  expect(redact(spaced, "input").shown).toBe(spaced);
});

test("no cheap test turns away a text that a detector would match", () => {
  const starts = `sk_live_ rk_test_ whsec_ ghp_ github_pat_ glpat- xoxb- shpat_ shpss_ dbk_ ya29. sk- npm_ hf_ AKIA ASIA AIza
    SG.abcdefghijklmnop. pi_12345678_secret_ eyJabcde.ab. hooks.slack.com/services/ -----BEGIN~PRIVATE~KEY <think> Bearer~
    https://u:p@ a@example.com a%40example.com ?sig= PIN~was~ --token~ 4242424242424242 cvv~123 GB82WEST12345698765432
    dob~1990-01-02 078-05-1120 +44~20~7946~0958 (415)~555-0132 06.12.34.56.78 call~me~at~4155550132 12b~O'Neil~5th~Ave
    7~old~mill~lane 9~Broadway Musterstraße~1 Hauptstr.~2 Kerkstraat~3 Parkallee~4 Apt.~5 Suite~6 P.O.~Box~7
    sort~code~20-00-00 DNI~12345678Z Am~Bach~3,~79114~Ulm Austin,~TX~78701 zip:78701 3~rue~Foch Via~Roma~1 c/Luna~2 Hauptstr.5 passphrase~is~Xy1
    a@example,com a~at~example~dot~com LS1~4AB acct~123456~routing address:~5~Lowfield~x`;
  const start = fc.constantFrom(...starts.split(/\s+/).map((text) => text.replaceAll("~", " ")));
  const filler = fc.constantFrom(
    "",
    " ",
    "to ",
    "_",
    "id_",
    "ABCDEFGHIJKLMNOP",
    "abcdefghijklmnopqrstuvwxyzabcdef",
    ".",
  );
  const detectors = [...SECRET_DETECTORS, ...PERSONAL_DETECTORS];
  const matched = new Set();
  const property = fc.property(filler, start, filler, (...parts) => {
    const text = parts.join("");
    for (const detector of detectors.filter(({ pattern }) => text.search(pattern) >= 0)) {
      matched.add(detector);
      expect(text).toMatch(detector.hint);
      expect(text).toMatch(CHARACTERS[detector.needs] ?? "");
      expect(isPlain(text)).toBe(false);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 6000 });
  expect(matched.size).toBe(detectors.length);
});

test("a random id is not taken for an IBAN, though its check digits fit", () => {
  const ids = [
    "rf_e6a33966-96c1-49db-be69-0c187d728d34",
    "ad10f1ce2de80d34e5cc3a9c",
    "EE13518B-B08B-4714-80A1-ECA5F511E5E8",
  ];
  for (const id of ids) expect(redactText(id).shown).toBe(id);
  for (const iban of ["BE68539007547034", "de89370400440532013000", "AD1200012030200359100100"])
    expect(redactText(iban).shown).toBe("[masked bank]");
});

test("a message that is only a mobile number is masked, while an id or a reference of that shape is not", () => {
  expect(redact("07700900123", "text")).toEqual({ shown: "[masked phone]", whole: "07700900123" });
  expect(uncoverContact("07700900123", "text")).toBe("07700900123");
  expect([redactText("07700900123").shown, redact({ code: "07700900123" }, "input").shown]).toEqual([
    "07700900123",
    { code: "07700900123" },
  ]);
});
