// The bar of entity types, with the field that finds a type or adds a new one.

import { request } from "./api.js";
import { byId, coloured, element } from "./dom.js";
import { isComposing } from "./keys.js";
import { say } from "./messages.js";

export const DIGITS = [..."1234567890"]; // The keys of the first ten types.

export function drawTypeBar(types, onChoose) {
  const buttons = types.map((type, index) => {
    const key = DIGITS[index] ? [element("kbd", {}, DIGITS[index])] : [];
    const button = coloured(element("button", { class: "type" }, ...key, type), type, types);
    button.addEventListener("click", () => onChoose(type));
    return button;
  });
  byId("types").replaceChildren(...buttons);
  byId("type-names").replaceChildren(...types.map((type) => element("option", { value: type })));
  byId("no-types").hidden = types.length > 0;
}

/** Calls `onSubmit` with the name in the field when Enter is pressed there. */
export function listenForTypeName(onSubmit) {
  const field = byId("type-name");
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || isComposing(event)) return;
    const name = field.value.trim().normalize();
    field.value = "";
    field.blur();
    if (name) onSubmit(name);
  });
}

export async function addType(name) {
  try {
    await request("POST", "api/types", { query: { name } });
  } catch (error) {
    throw error.status === 400 ? new Error(say("badType")) : error;
  }
}
