// A slider whose preview follows it as it moves. Streamlit's own reports only when it is let go.

export default function ({ data, parentElement, setStateValue }) {
  if (parentElement.querySelector(".dt-threshold")) return;
  const box = Object.assign(document.createElement("div"), { className: "dt-threshold" });
  const range = { type: "range", min: 0, max: data.views.length - 1 };
  const slider = Object.assign(document.createElement("input"), range, { value: data.start });
  const view = document.createElement("div");
  slider.setAttribute("aria-label", "Threshold");
  slider.oninput = () => {
    slider.setAttribute("aria-valuetext", data.texts[slider.value]);
    view.innerHTML = data.views[slider.value]; // escaped by the server
  };
  slider.onchange = () => setStateValue("stop", Number(slider.value));
  slider.dispatchEvent(new Event("input"));
  box.append(slider, view);
  parentElement.append(box);
}
