import { PythonError } from "mstensor";
import terrain, { configure, start } from "./terrain/__init__.py";

const later = () => import("./model/reader.py");
globalThis.app = { terrain, configure, start, later, PythonError };
