// Talking to the server from a page.

const PATIENCE_SECONDS = 60;
const shell = () => document.querySelector(".cm-shell").dataset;

export class Refusal extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }

  /** The server said no. Otherwise the request may have been carried out, or may be if it is sent again. */
  get isFinal() {
    return this.status === 400 || this.status === 409;
  }
}

export const headers = () => ({ Accept: "application/json", "X-CSRFToken": shell().csrf });

/** The JSON of a reply. Anything else is thrown as a Refusal that a librarian can read. */
export function read(status, body) {
  let data;
  try {
    data = JSON.parse(body);
  } catch {
    // The login page, or a refused CSRF token.
    throw new Refusal(status === 200 || status === 403 ? shell().loggedOut : shell().unreachable, status);
  }
  if (status >= 400) throw new Refusal(data.detail, status);
  return data;
}

async function send(url, options) {
  const signal = AbortSignal.timeout(1000 * PATIENCE_SECONDS);
  const reply = await fetch(url, { headers: headers(), signal, ...options }).catch(() => null);
  const body = await reply?.text().catch(() => undefined);
  return read(body === undefined ? 0 : reply.status, body);
}

/** Fields as a form would send them: an array repeats its name. */
const encode = (fields) =>
  new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => [value].flat().map((one) => [name, one])));

export const get = (url, fields = {}) => send(`${url}${url.includes("?") ? "&" : "?"}${encode(fields)}`);
export const post = (url, fields = {}, options = {}) => send(url, { method: "POST", body: encode(fields), ...options });

/** A translated sentence with its {names} filled in. */
export const fill = (sentence, values) => sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** Not `crypto.randomUUID`, which a page served over plain HTTP lacks. */
export const uniqueName = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16)).join("");
