// The server's routes that the playground calls.

import { call } from "../shared/api.js";

export const fetchSchema = () => call("v1/schema");
export const parseSchema = (text) => call("v1/track/schema", { text });
export const track = (request) => call("v1/track", request);
