// Joins an ordinary figure to Streamlit, which calls this again whenever the figure changes.

export default function ({ data, parentElement, setTriggerValue }) {
  const onPoint = data.isClickable ? (point) => setTriggerValue("point", point) : null;
  return showFigure(parentElement, data, onPoint, loadPlotly(data.plotly));
}
