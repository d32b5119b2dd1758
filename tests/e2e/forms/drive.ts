import { expect } from "../fixtures";

const TEXT = "input:is(:not([type]), [type=text], [type=email], [type=password], [type=url], [type=number]), textarea";

/** A press does nothing until the page's script has reached the control. */
const whenLive = (control) =>
  expect
    .poll(() => control.evaluate((node) => Object.keys(node).some((key) => key.startsWith("__reactProps"))))
    .toBe(true);

const button = (page, name) => page.getByRole("button", { name }).and(page.locator("[type=submit]")).last();

/** Answers whatever a form requires, and types in any note or reason. `values` are by the fields' names. */
async function fillIn(form, words, values = {}) {
  for (const group of await form.locator("fieldset:has([type=radio][required])").all()) {
    await group.getByRole("radio").first().check();
  }
  for (const box of await form.locator("[type=checkbox][required]").all()) await box.check();
  for (const field of await form.locator(TEXT).and(form.locator("[required], [name=note], [name=reason]")).all()) {
    if ((await field.isVisible()) && (await field.inputValue()) === "") await field.fill(words);
  }
  for (const [name, value] of Object.entries(values)) {
    const field = form.locator(`[name="${name}"]`);
    if (name.endsWith("[]")) await field.and(form.locator(`[value="${value}"]`)).click();
    else if (value.buffer) await field.setInputFiles(value);
    else if (await field.evaluate((node) => node.tagName === "SELECT")) await field.selectOption(value);
    else await field.fill(value);
  }
}

/** Opens a form's page, goes through the steps that lead to it, and fills it in. Nothing is sent. */
export async function reach(page, { at, steps = [], press, values }, words) {
  await page.goto(at);
  for (const step of steps) {
    await whenLive(page.locator("main :is(button, a)").last());
    if (typeof step === "function") await step(page, words);
    else {
      const control = page.getByRole("button", { name: step }).first();
      await whenLive(control);
      await control.click();
    }
  }
  const submit = button(page, press);
  await whenLive(submit);
  await fillIn(submit.locator("xpath=ancestor::form"), words, values);
  return submit;
}

/** All that stands in the page's fields, in a form or not. */
export const typedIn = (page) =>
  page
    .locator("input:not([type=hidden]), textarea, select")
    .evaluateAll((fields) => fields.map((field) => (/checkbox|radio/.test(field.type) ? field.checked : field.value)));

/** Presses, and gives the request that carries the form: a server action's, an upload or a sign-in. */
export async function send(page, submit, isIts) {
  const [request] = await Promise.all([page.waitForRequest(isIts, { timeout: 10_000 }), submit.click()]);
  return request;
}

export const alertOn = (page) => page.locator("[role=alert]:not(#__next-route-announcer__)").last();
