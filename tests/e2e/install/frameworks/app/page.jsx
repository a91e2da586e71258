export { default } from "../mean.jsx";
