/** `crypto.randomUUID` would do, but a page that comes by plain HTTP from another machine lacks it. */
export function randomName(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
