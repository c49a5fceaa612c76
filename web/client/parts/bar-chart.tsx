import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js';
import { type ReactNode, useEffect, useRef, useSyncExternalStore } from 'react';
import { clip } from '../../../forge/model/words.js';
import { Fold } from './fold.js';

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
);

const MOST_ROWS = 10;
const DARK = matchMedia('(prefers-color-scheme: dark)');

export interface Bar {
  name: string;
  value: number;
}

interface Props {
  title: string;
  bars: readonly Bar[];
  format(value: number): string;
  /** Upright bars in the order given, as for days. Otherwise the first few lie in rows. */
  isSeries?: boolean;
  /** Drawn as a dashed line across a series. */
  cap?: number;
  children?: ReactNode;
}

function onSchemeChange(notify: () => void): () => void {
  DARK.addEventListener('change', notify);
  return () => DARK.removeEventListener('change', notify);
}

/** A canvas says nothing to a screen reader, so the same figures stand below it as a table. */
export function BarChart({ title, bars, format, isSeries = false, cap, children }: Props): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = useSyncExternalStore(onSchemeChange, () => DARK.matches);
  const shown = isSeries ? bars : bars.slice(0, MOST_ROWS);
  // biome-ignore lint/correctness/useExhaustiveDependencies: drawn again when its figures or the page's colours change.
  useEffect(() => {
    const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(name);
    const text = colour('--muted');
    const names = {
      grid: { display: false },
      ticks: { color: text, maxRotation: 0, autoSkip: isSeries, autoSkipPadding: 16 },
    };
    const values = {
      beginAtZero: true,
      grid: { color: colour('--line') },
      ticks: {
        color: text,
        maxTicksLimit: 5,
        precision: shown.every(({ value }) => Number.isInteger(value)) ? 0 : undefined,
        callback: (value: string | number) => format(Number(value)),
      },
    };
    const line = {
      type: 'line' as const,
      borderColor: colour('--bad'),
      borderDash: [6, 4],
      borderWidth: 1.5,
      pointRadius: 0,
    };
    const chart = new Chart<'bar' | 'line'>(canvas.current as HTMLCanvasElement, {
      type: 'bar',
      data: {
        labels: shown.map(({ name }) => (name.length > 22 ? `…${name.slice(-21)}` : clip(name, 22))),
        datasets: [
          {
            data: shown.map(({ value }) => value),
            backgroundColor: colour('--accent'),
            borderRadius: 3,
            maxBarThickness: 26,
          },
          ...(cap === undefined ? [] : [{ ...line, data: shown.map(() => cap) }]),
        ],
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: isSeries ? 'x' : 'y',
        scales: isSeries ? { x: names, y: values } : { x: values, y: names },
        plugins: { tooltip: { displayColors: false, callbacks: { label: ({ raw }) => format(Number(raw)) } } },
      },
    });
    return () => chart.destroy();
  }, [JSON.stringify(shown), cap, format, isSeries, isDark]);

  return (
    <section className={`card chart${isSeries ? ' whole' : ''}`}>
      <h2>{title}</h2>
      {children && <p className="muted">{children}</p>}
      <div className="canvas" style={{ height: isSeries ? 240 : 44 + 32 * shown.length }}>
        <canvas ref={canvas} role="img" aria-label={`${title}. Its figures follow as a table.`} />
      </div>
      <Fold summary={shown.length < bars.length ? `All ${bars.length} as a table` : 'As a table'}>
        <table className="figures" aria-label={title}>
          <tbody>
            {bars.map(({ name, value }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td className="number">{format(value)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </Fold>
    </section>
  );
}
