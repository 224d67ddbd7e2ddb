import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      "no-undef": "off", // The type check knows the browser's globals.
      eqeqeq: ["error", "smart"],
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
];
