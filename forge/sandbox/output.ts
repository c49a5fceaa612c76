/** Keeps the start and the end of a stream in bounded memory: what was run, and how it ended. */
export class BoundedOutput {
  private readonly bytesPerEnd: number;
  private start: Buffer = Buffer.alloc(0);
  private end: Buffer = Buffer.alloc(0);
  private total = 0;

  constructor(maxBytes: number) {
    this.bytesPerEnd = Math.ceil(maxBytes / 2);
  }

  add(chunk: Buffer): void {
    this.total += chunk.length;
    const room = this.bytesPerEnd - this.start.length;
    if (room > 0) this.start = Buffer.concat([this.start, chunk.subarray(0, room)]);
    if (chunk.length > room) this.end = Buffer.concat([this.end, chunk.subarray(room)]).subarray(-this.bytesPerEnd);
  }

  text(): string {
    const cut = this.total - this.start.length - this.end.length;
    if (cut === 0) return Buffer.concat([this.start, this.end]).toString();
    return `${this.start.toString()}\n[${cut} bytes cut from the middle]\n${this.end.toString()}`;
  }
}

export function keepEnds(text: string, maxBytes: number): string {
  const output = new BoundedOutput(maxBytes);
  output.add(Buffer.from(text));
  return output.text();
}
