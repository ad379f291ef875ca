// Requests to the server.

/** A request that failed. Its status is 0 if the server could not be reached. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function request(method, path, { query = {}, body } = {}) {
  const headers = { "Content-Type": "application/json" };
  // The token follows the # in the page's address, which browsers never send to a server.
  if (location.hash) headers.Authorization = `Bearer ${location.hash.slice(1)}`;
  const address = `${path}?${new URLSearchParams(query)}`;
  const response = await fetch(address, { method, headers, body: JSON.stringify(body) }).catch(
    (error) => Promise.reject(new RequestError(0, error.message)),
  );
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new RequestError(response.status, detail);
}
