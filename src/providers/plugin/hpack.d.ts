declare module "hpack.js" {
  interface Decompressor {
    on(event: "error", listener: () => void): void;
    write(block: Buffer): void;
    execute(): void;
    read(): { name: string; value: string } | null;
  }
  const hpack: { decompressor: { create(options: { table: { size: number; maxSize: number } }): Decompressor } };
  export default hpack;
}
