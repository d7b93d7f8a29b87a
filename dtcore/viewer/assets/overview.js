// A thumbnail of a tree that is larger than the view. A click or a drag on it moves the view.

import { element } from "../../charts/assets/plot.js";

const THUMBNAIL = { width: 132, height: 96, least: 36, padding: 5 };
const INSET = 6;

export class Overview {
  constructor(stage, moveTo) {
    this.canvas = Object.assign(element("canvas", "dt-thumbnail"), { hidden: true });
    this.canvas.title = "The whole tree. Click to go to a part of it.";
    this.stage = stage;
    stage.after(this.canvas);
    const follow = ({ buttons, offsetX, offsetY }) => {
      const { left, top, across, down } = this.mapping;
      if (buttons === 1) moveTo(left + offsetX / across, top + offsetY / down);
    };
    this.canvas.addEventListener("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      follow(event);
    });
    this.canvas.addEventListener("pointermove", follow);
  }

  show({ layout, view, size, theme }) {
    const { canvas } = this;
    const { bounds } = layout;
    const [wide, tall] = [bounds.right - bounds.left, bounds.bottom - bounds.top];
    const scale = Math.min(THUMBNAIL.width / wide, THUMBNAIL.height / tall);
    const [width, height] = [wide, tall].map((side) => Math.max(side * scale, THUMBNAIL.least));
    const [across, down] = [width / wide, height / tall];
    const { padding } = THUMBNAIL;
    const [left, top] = [bounds.left - padding / across, bounds.top - padding / down];
    this.mapping = { left, top, across, down };
    for (const [side, length] of Object.entries({ width, height })) {
      canvas.style[side] = `${length + 2 * padding}px`;
      canvas[side] = (length + 2 * padding) * devicePixelRatio;
    }
    this.makeWayForRoot(layout, view, size, [width + 2 * padding, height + 2 * padding]);
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const at = (x, y) => [(x - left) * across, (y - top) * down];
    const middle = (box) => at(box.x + box.width / 2, box.y + box.height / 2);
    for (const box of layout.boxes.slice(1)) {
      pen.moveTo(...middle(box.parent));
      pen.lineTo(...middle(box));
    }
    pen.strokeStyle = theme.line;
    pen.stroke();
    for (const box of layout.boxes) {
      const [x, y] = middle(box);
      pen.fillStyle = box.open ? theme.soft : box.card.colour;
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
    const seen = [(size.width / view.scale) * across, (size.height / view.scale) * down];
    pen.strokeStyle = theme.ink;
    pen.strokeRect(...at(view.x, view.y), ...seen);
  }

  /** It takes the corner where it covers least, and the root counts most. */
  makeWayForRoot({ boxes }, view, size, [width, height]) {
    const corners = [INSET, size.width - width - INSET].flatMap((x) => [INSET, size.height - height - INSET].map((y) => [x, y]));
    const covered = (corner) => boxes.reduce((sum, box) => {
      const [x, y] = corner;
      const [left, top] = [(box.x - view.x) * view.scale, (box.y - view.y) * view.scale];
      const isUnder = left < x + width && x < left + box.width * view.scale && top < y + height && y < top + box.height * view.scale;
      return sum + (isUnder ? (box.parent ? 1 : 100) : 0);
    }, 0);
    if (this.canvas.matches(":active")) return; // it must not run from under a drag
    const [x, y] = corners.reduce((best, corner) => (covered(corner) < covered(best) ? corner : best));
    Object.assign(this.canvas.style, { left: `${x}px`, top: `${this.stage.offsetTop + y}px` });
  }
}
