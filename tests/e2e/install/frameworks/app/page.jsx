export { default } from "../median.jsx";
