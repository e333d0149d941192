// Lets the type checker know the element.
interface HTMLElementTagNameMap {
  "face-check": HTMLElement;
}
