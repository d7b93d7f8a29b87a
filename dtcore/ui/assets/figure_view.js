// Joins an ordinary figure to Streamlit, which calls this again whenever the figure changes.

import { showFigure } from "../../charts/assets/plot.js";
import { loadPlotly } from "./plotly.js";

export default function ({ data, parentElement, setTriggerValue }) {
  const onPoint = data.isClickable ? (point) => setTriggerValue("point", point) : null;
  return showFigure(parentElement, data, onPoint, loadPlotly(data.plotly));
}
