/**
 * The base of a class whose private fields go onto another object: `new Subclass(map)` gives them to `map`.
 *
 * That is how a map or a list carries a fact about itself, such as its size. Nothing else can see the field, it dies
 * with its value, and it costs far less than an entry in a WeakMap.
 */
export abstract class Annotation {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: this is what puts the subclass's fields on the target
    return target;
  }
}
