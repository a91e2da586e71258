import { render } from "preact";
import { start } from "./state/start.js";
import { App } from "./ui/app.js";
import { guardPresses } from "./ui/presses.js";
import "uplot/dist/uPlot.min.css";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/list.css";
import "./styles/viewer.css";
import "./styles/tools.css";

start();
guardPresses();
render(<App />, document.body);
