declare module "@oh-my-pi/pi-natives" {
  export function matchesKey(data: string, keyId: string, kittyProtocolActive: boolean): boolean;
}
