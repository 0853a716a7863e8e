import { clearMocks } from "@tauri-apps/api/mocks";
import { cleanup, configure } from "@testing-library/react";
import { afterEach } from "vitest";
import { damage } from "../backend/damage";
import { FORGOTTEN, remembered } from "../habits/remembered";
import { place, START } from "../navigation";

// A busy machine must not fail a test.
configure({ asyncUtilTimeout: 20_000 });

afterEach(() => {
  cleanup();
  clearMocks();
  place.update(START);
  remembered.update(FORGOTTEN);
  damage.update({ found: undefined });
});
