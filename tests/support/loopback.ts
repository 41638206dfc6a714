// Servers on the loopback interface.
import { once } from "node:events";
import { type AddressInfo, createServer, type Server } from "node:net";

/** Binds `server` to an ephemeral port on 127.0.0.1, and returns the port. */
export async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Returns a port on 127.0.0.1 that was unused when this function ran. */
export async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}
