import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    target: "safari16",
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    // scripts/notices reads this list.
    license: { fileName: ".vite/licences.json" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
  },
  // The window shows the app's icon, which is kept outside this folder.
  server: { fs: { allow: [".", "../icons"] } },
  test: {
    environment: "happy-dom",
    include: ["src/**/*.test.{ts,tsx}"],
    setupFiles: ["src/testing/setup.ts"],
    testTimeout: 60_000,
  },
});
