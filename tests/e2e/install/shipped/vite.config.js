import { mstensor } from "mstensor/vite";

export default { plugins: [mstensor()] };
