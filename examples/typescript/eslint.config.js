import typescript from "typescript-eslint";

export default [{ ignores: ["generated"] }, ...typescript.configs.strict];
