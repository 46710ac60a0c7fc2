import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['**/target/', '**/node_modules/', 'host/inspector/script.js'] },
  js.configs.recommended,
  {
    // Much of the Node code holds functions that are sent to a page, so both sets of globals apply.
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['**/*.jsx'],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // ESLint does not see that JSX uses a component. `tsc` finds the unused ones.
    rules: { 'no-unused-vars': 'off' },
  },
  { files: ['host/side-channel/**/*.js'], languageOptions: { sourceType: 'commonjs' } },
];
