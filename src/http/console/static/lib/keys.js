/**
 * A label for each key, by its id. Keys of one name are told apart by the end of their id.
 * @param {{keys: {id: string, name: string}[], revoked: {id: string, name: string}[]}} reply
 */
export function keyLabels({ keys, revoked }) {
  const namesakes = Map.groupBy([...keys, ...revoked], ({ name }) => name);
  /** @type {(key: {id: string, name: string}, note?: string) => [string, string]} */
  function entry({ id, name }, note) {
    const notes = [(namesakes.get(name)?.length ?? 0) > 1 && id.slice(-4), note].filter(Boolean);
    return [id, notes.length > 0 ? `${name} (${notes.join(", ")})` : name];
  }
  return new Map([...keys.map((key) => entry(key)), ...revoked.map((key) => entry(key, "revoked"))]);
}
