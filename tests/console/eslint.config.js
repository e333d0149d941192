import js from "@eslint/js";
import globals from "globals";

// Paths are from the repository's root, where `npm run lint` starts eslint.
export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Use h()." })),
      ],
    },
  },
  { files: ["tests/console/**", "examples/sign_in/**"], languageOptions: { globals: globals.node } },
];
