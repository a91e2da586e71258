import { mstensor } from "mstensor/vite";

export default { base: "./", plugins: [mstensor()] };
