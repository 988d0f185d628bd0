/** Records the given fixture folders again, or all of them, and says which changed. */
import { runKafka } from "./driver.js";
import { allRecordings, recordedSeries, saveSeries, scenarioFile } from "./recordings.js";

const folders = process.argv.length > 2 ? process.argv.slice(2) : allRecordings();
const runs = await runKafka(folders.map(scenarioFile));
for (const [index, folder] of folders.entries()) {
  const { series, seconds } = runs[index];
  const before = recordedSeries(folder).split("\n");
  const changedRows = series.split("\n").filter((row, line) => row !== before[line]).length;
  if (changedRows > 0) saveSeries(folder, series);
  console.log(`${folder}: ${changedRows > 0 ? `${changedRows} rows changed` : "the same"} (${seconds.toFixed(1)} s)`);
}
