/**
 * Enrolls the subject that a token was made for. A refused picture does not spend the token.
 *
 * @param {string} service The service's address, with no slash at its end.
 * @param {string} token From `POST /v1/tokens`, which your own server calls.
 * @param {Blob} picture
 * @returns {Promise<string>} The subject's name. It rejects with what to do differently.
 */
export async function enroll(service, token, picture) {
  const response = await fetch(`${service}/v1/enroll`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: picture,
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail, { cause: reply.code });
  return reply.subject;
}
