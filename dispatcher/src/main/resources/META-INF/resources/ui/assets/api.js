const TOKEN = "muster-token";

/** An answer that is not a success. Its status is 0 if there was none. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const isSignedIn = () => sessionStorage.getItem(TOKEN) !== null;

export const signOut = () => sessionStorage.removeItem(TOKEN);

/** @type {(token: string) => void} */
export const signIn = (token) => sessionStorage.setItem(TOKEN, token);

/** @type {(code: string) => Promise<void>} */
export async function signInWithCode(code) {
  signIn((await (await call("/ui/sign-in", { method: "POST" }, code)).json()).token);
}

/** @type {(path: string, options?: RequestInit, token?: string | null) => Promise<Response>} */
export async function call(path, options = {}, token = sessionStorage.getItem(TOKEN)) {
  const headers = { Authorization: `Bearer ${encodeURI(token ?? "")}` };
  const response = await fetch(path, { signal: AbortSignal.timeout(30_000), ...options, headers }).catch(() => {
    throw new Refused(0, "the service does not answer");
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({ detail: `it answered with status ${response.status}` }));
    throw new Refused(response.status, problem.detail);
  }
  return response;
}

/** @type {<T>(path: string, query?: Record<string, string>) => Promise<T>} */
export const get = async (path, query = {}) => (await call(`${path}?${new URLSearchParams(query)}`)).json();

/**
 * A plain link could not carry the token.
 * @type {(path: string, name: string) => Promise<void>}
 */
export async function download(path, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await call(path)).blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
