const config = {
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
  toImageButtonOptions: { format: "svg", filename: "visiplex" },
  doubleClick: "reset",
};

// Plotly writes into what it is given, and a view may be shown again.
const draw = (id, figure) => Plotly.react(id, { ...structuredClone(figure), config });

// A view is chosen from the list, by a row of a table, or by a click near its mark.
function offer(views) {
  const list = document.getElementById("choice");
  const rows = document.querySelectorAll("tr[data-view]");
  const timeline = views[0].mark === null ? null : document.getElementById("figure-1");

  function show(number) {
    const { figure, caption, mark } = views[number];
    list.value = number;
    document.getElementById("view-caption").textContent = caption;
    rows.forEach((row) => row.classList.toggle("chosen", row.dataset.view === list.value));
    draw("view", figure);
    if (timeline) {
      const shapes = ["", "2"].map((panel) => ({
        type: "line",
        layer: "below",
        line: { color: "#dcebf4", width: 9 },
        ...{ xref: `x${panel}`, x0: mark, x1: mark, yref: `y${panel} domain`, y0: 0, y1: 1 },
      }));
      Plotly.relayout(timeline, { shapes });
    }
  }

  const place = (x) => (typeof x === "string" ? Date.parse(`${x} 00:00`.replace(/ (\S+).*/, "T$1Z")) : x);
  timeline?.on("plotly_click", ({ points }) => {
    const distances = views.map(({ mark }) => Math.abs(place(mark) - place(points[0].x)));
    show(distances.indexOf(Math.min(...distances)));
  });
  list.addEventListener("change", () => show(list.value));
  for (const row of rows) {
    row.addEventListener("click", () => {
      show(row.dataset.view);
      document.getElementById("view").scrollIntoView({ block: "nearest" });
    });
  }
  show(list.value);
}
