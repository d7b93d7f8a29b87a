// What the scripts find on the window: plotly.js once it is loaded, and what outlasts a page.
declare var Plotly: any;
interface Window {
  dtAsked: any;
  dtFiller: ResizeObserver;
  dtGreet: () => void;
  dtKept: any;
  dtLastInput: number;
  dtLinks: Map<string, any>;
  dtPlotly: Promise<unknown>;
}
