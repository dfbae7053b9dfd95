export class Listeners<Arguments extends unknown[] = []> {
  readonly #all = new Set<(...values: Arguments) => void>();

  /** Returns the function that removes the listener again. */
  readonly add = (listener: (...values: Arguments) => void): (() => void) => {
    this.#all.add(listener);
    return () => this.#all.delete(listener);
  };

  notify(...values: Arguments): void {
    for (const listener of [...this.#all]) listener(...values);
  }
}
